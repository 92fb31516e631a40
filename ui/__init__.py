"""The bus's clients: the window, the CLI and the MCP server."""
