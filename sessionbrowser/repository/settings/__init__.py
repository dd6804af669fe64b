"""Editing a client's settings as text, so that all that is not ours stays as it was written."""
