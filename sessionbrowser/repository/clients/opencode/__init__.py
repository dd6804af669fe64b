"""OpenCode: JSON files up to 1.1, then the tables of version 1, then those of version 2."""
