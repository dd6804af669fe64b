"""What a tool call did, and what kind of thing that is."""
