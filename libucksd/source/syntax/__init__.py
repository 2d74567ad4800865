"""From a file's text to its definitions, chunks and references."""
