"""A file, with the session behind each line."""
