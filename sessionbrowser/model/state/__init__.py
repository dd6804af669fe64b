"""Where a session's work stands."""
