"""Git repositories. Nothing else in the package calls the git program."""
