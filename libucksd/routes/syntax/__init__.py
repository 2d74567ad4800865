"""One small syntax tree for every language, with only what it takes to follow how routes are registered."""
