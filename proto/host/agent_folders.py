"""Which agents there are, and what a process that may not import the actors knows of each.

An agent is a folder in `actors/agents`. Its `agent.toml` is the part of its manifest that is plain data.
"""

# ruff: noqa: PTH113, PTH120, PTH123, PTH208 (a hook imports this, and importing pathlib would cost it 3 ms)

import os
from functools import cache
from typing import NamedTuple

import talkak

_FOLDER = f"{os.path.dirname(talkak.__file__)}/actors/agents"
AGENTS = tuple(sorted(name for name in os.listdir(_FOLDER) if os.path.isfile(f"{_FOLDER}/{name}/agent.toml")))


class AgentData(NamedTuple):
    """The keys of an `agent.toml`."""

    session_key: str = ""  # the key under which the JSON of its hooks holds the id of the session
    markers: list[str] = []  # variables that the agent sets for its commands, and that nothing else sets
    session_variables: list[str] = []  # other variables that tie a program to the agent's session
    session_prefixes: list[str] = []  # the same, by the start of their names
    summary_model: str | None = None  # the default of `AGENT_model` in `[summaries]`; None if it writes no summaries


@cache
def agent_data() -> dict[str, AgentData]:
    import tomllib

    found = {}
    for agent in AGENTS:
        with open(f"{_FOLDER}/{agent}/agent.toml", "rb") as file:
            found[agent] = AgentData(**tomllib.load(file))
    return found


def agent_markers() -> list[str]:
    """A process that has one of these variables was started by an agent, inside Talkak or outside it."""
    return [name for data in agent_data().values() for name in data.markers]
