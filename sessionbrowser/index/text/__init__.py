"""What the index keeps of a session's text: rows of words, and vectors."""
