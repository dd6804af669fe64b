"""Printing for people. Rich is slow to load and JSON needs none, so a command imports its view to print."""
