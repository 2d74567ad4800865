"""What changed, which tests to run, and what breaks."""
