"""What is happening right now. None of it is stored in the index."""
