"""Every place for a name, in all of its spellings."""
