"""How messages are laid out and drawn, for the transcript screen and the preview."""
