"""What a session did to files, and how two sessions differ."""
