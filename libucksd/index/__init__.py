"""A repo's chunks, searchable by term, and the SQLite cache behind them."""
