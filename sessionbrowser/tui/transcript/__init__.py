"""The screen that reads one session."""
