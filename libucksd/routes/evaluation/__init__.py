"""Follows the code that sets routers up, without running any of it."""
