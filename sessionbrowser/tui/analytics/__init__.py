"""The screen of costs and activity."""
