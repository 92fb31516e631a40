"""Wording that the window, the CLI and MCP share."""
