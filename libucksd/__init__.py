"""The libucks daemon."""
