"""Vectors of what chunks mean, and the model that makes them."""
