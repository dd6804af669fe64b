"""Charts as lines of Rich text, drawn alike by the commands and the browser."""
