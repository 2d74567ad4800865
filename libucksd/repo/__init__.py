"""Loaded repos, and the one writer that keeps each of them current."""
