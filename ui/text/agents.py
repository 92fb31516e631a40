"""How to start an agent, the same in the window and the CLI."""

from collections.abc import Iterable


def agent_commands(commands: Iterable[str]) -> str:
    """What follows "Type" in a hint."""
    return " or ".join(commands) or "an agent's command"
