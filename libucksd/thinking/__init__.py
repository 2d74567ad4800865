"""What a Librarian hands the Translator, by strategy."""
