"""What a newcomer asks first: what a project is, its stack, its entry points, its commands and its main parts."""
