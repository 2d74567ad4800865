"""Which files count, what each is for, and reading them safely."""
