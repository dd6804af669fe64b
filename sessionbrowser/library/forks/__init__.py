"""Forks and continuations."""
