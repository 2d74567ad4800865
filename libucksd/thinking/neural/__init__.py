"""What runs in the model worker. Only `calls` and `messages` may be imported by the daemon."""
