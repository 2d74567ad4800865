"""The HTTP routes that a repo declares, and the lines that spell them."""
