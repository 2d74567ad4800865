"""What a project is."""
