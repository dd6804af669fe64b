"""What links sessions to a git repository: blame, commits, and the files as a turn left them."""
