"""One module for each kind of thing that a sentence may say of a table."""
