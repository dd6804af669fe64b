"""Pi keeps each session as a tree of entries in one file of JSON lines."""
