"""Works out what a name refers to, from scopes, imports and types."""
