"""What every screen stands on: the host, keys, themes and background work."""
