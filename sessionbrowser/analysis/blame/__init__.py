"""From a line of a file to the edit that wrote it. docs/counting.md has the rules."""
