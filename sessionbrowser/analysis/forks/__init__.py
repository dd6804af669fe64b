"""What a fork or a continuation tells the new session."""
