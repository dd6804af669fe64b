"""Commands, screens and MCP tools are thin callers of `Library` and its parts."""

from sessionbrowser.library.library import Library

__all__ = ["Library"]
