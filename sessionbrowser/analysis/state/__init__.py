"""Working out where a session's work stands."""
