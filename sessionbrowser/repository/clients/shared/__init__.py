"""What several clients have in common."""
