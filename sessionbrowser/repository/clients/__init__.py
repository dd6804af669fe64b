"""A module or folder for each client."""
