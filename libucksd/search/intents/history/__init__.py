"""Why code is as it is, from the commits that shaped it."""
