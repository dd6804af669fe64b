"""Dialogs, which open over a screen."""
