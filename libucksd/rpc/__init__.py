"""The daemon's life, its socket, and what each call does."""
