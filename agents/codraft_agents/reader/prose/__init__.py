"""Claims on a letter. Each module is for one kind of field."""
