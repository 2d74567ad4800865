"""The user's notes: where they are kept, whose they are, and which code they are on."""
