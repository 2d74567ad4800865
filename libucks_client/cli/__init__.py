"""The `libucks` command."""
