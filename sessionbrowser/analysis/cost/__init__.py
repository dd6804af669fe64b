"""Prices and totals."""
