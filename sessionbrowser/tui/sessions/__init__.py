"""The list of sessions, with its search box and preview."""
