"""Diffs, prices, totals and working state, worked out from sessions as plain data."""
