"""Call paths, and flows from an entry point."""
