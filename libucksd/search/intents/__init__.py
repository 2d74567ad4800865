"""The kinds of question that have an exact answer, which goes before whatever merely ranks well."""
