"""The language models that can write text."""
