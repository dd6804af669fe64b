"""Searching, by words and by meaning, and arranging what is found."""
