"""The agents that turn a question into a reply."""
