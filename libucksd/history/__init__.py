"""Which commits shaped some lines, a file or a folder. All of it is read from git when it is asked for."""
