"""From a question to the chunks and lines that answer it. Nothing here writes."""
