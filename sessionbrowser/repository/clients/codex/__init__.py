"""Codex CLI's sessions, which it calls rollouts."""
