"""Factory Droid: JSON lines for each session, and beside them a file with its model and token totals."""
