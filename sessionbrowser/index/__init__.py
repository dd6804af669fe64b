"""Search and refresh. The index is a cache, and safe to delete."""
