"""Claude Code: a file of JSON lines for each session and each subagent, below `projects`."""
