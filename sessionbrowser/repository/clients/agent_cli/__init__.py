"""agent-cli: a teaching agent's plain log of Messages API values, which the `Recorder` writes too."""
