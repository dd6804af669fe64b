"""Kimi Code, and the Kimi CLI that it replaced. Both are started as `kimi`."""
