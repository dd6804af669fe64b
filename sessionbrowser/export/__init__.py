"""A session in, a document out."""
