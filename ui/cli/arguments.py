"""Arguments that several commands take."""

from pathlib import Path

import click

project_option = click.option("--project", "-p", help="A project's id or name.")
agent_option = click.option("--agent", type=click.Choice(["claude", "codex"]), help="Only this agent's sessions.")


def absolute(path: str) -> str:
    """Actors run in another folder, so a path is completed where the user typed it."""
    return str(Path(path).expanduser().absolute())
