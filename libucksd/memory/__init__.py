"""What is known about a repo: its index, its buckets and their storage."""
