"""Who calls, imports and inherits what."""
