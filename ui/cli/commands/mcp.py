"""The MCP server."""

import os
import sys
from pathlib import Path

import click

from talkak.proto.host.paths import Home


@click.command()
def mcp() -> None:
    """Serve MCP on stdio, for the pane's project or else that of the current folder. Panes' agents have it."""
    home, relay = Home.from_environment(), Path(__file__).parents[2] / "mcp/relay.py"
    home.prepare()
    os.execv(sys.executable, [sys.executable, "-I", "-S", str(relay), str(home.socket("mcp"))])
