"""What a change did to a repo's definitions, and what it reaches."""
