"""From what a search found to text that fits a budget. Nothing here writes."""
