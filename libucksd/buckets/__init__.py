"""Groups of chunks on one topic: how they are formed, described and shown."""
