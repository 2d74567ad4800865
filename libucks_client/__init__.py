"""The libucks client: protocol, CLI and installers."""

__version__ = "0.2.0"
