"""A route's handler and clients, and lists of routes."""
