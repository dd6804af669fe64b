"""Usage, and reports of work."""
