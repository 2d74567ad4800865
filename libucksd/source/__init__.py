"""From files on disk to chunks. Nothing here imports numpy, so workers start fast."""
