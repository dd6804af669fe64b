"""How sessions relate to a repository's lines, commits and files."""
