"""The end of a turn, as the honesty gate sees it and answers it."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple


class TurnEnd(NamedTuple):
    agent: str
    project: str
    pane: str
    session: str
    cwd: str
    reply: str  # not yet masked
    repeated: bool  # a hook has already sent the agent back in this turn
    turn: str
    background: bool  # subagents or commands are still at work
    at: float
    is_awaited: Callable[[], bool]  # false once the reply has been let through for want of an answer


class StopAnswer(NamedTuple):
    send_back: str = ""  # the reason that the agent gets
    note: str = ""  # for the user alone


StopGate = Callable[[TurnEnd], Awaitable[StopAnswer]]
