"""Wires libucks into git and the service manager, and takes it out again."""
