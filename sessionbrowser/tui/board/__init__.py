"""The board of running sessions."""
