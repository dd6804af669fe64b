"""Drawing diffs."""
