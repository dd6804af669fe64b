"""One store per client, behind one contract."""
