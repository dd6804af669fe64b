"""Our copies of the sessions that their clients would delete."""
