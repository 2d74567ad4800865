"""The libucks client: protocol, CLI and installers."""

__version__ = "0.1.0"
