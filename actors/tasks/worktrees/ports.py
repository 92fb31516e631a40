"""Blocks of ports, so that the servers and tests of several worktrees can run at once."""

import socket
from collections.abc import Collection

from talkak.proto.errors import Refused
from talkak.proto.messages.workspace import Workspace

BLOCK = 10
FIRST, END = 21_000, 32_760  # Linux takes ports for outgoing connections from 32,768 on


def free_ports(workspace: Workspace, also_taken: Collection[int] = (), *, from_end: bool = False) -> int:
    """The first port of a block that no task has, and in which nothing listens now."""
    taken = {*also_taken, *(task.port for project in workspace.projects for task in project.worktrees)}
    for first in range(FIRST, END, BLOCK)[:: -1 if from_end else 1]:
        if first not in taken and all(map(_is_free, range(first, first + BLOCK))):
            return first
    raise Refused(f"No block of {BLOCK} ports is free between {FIRST} and {END}. Remove a task.")


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True
