"""From a line of a file to the edit that wrote it. docs/blame.md has the rules."""
