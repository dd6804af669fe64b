"""The index's tables, and the questions that SQL answers."""
