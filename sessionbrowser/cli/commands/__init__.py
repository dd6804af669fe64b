"""The commands. Each is a thin caller of the library."""
