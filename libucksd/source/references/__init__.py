"""Turns a file into its table of scopes, bindings and expressions, from which the graph resolves names."""
