"""The MCP server: tools that wrap library calls."""
