"""The hooks that an agent waits for, in the same words for every vendor. A hook imports this: it uses no pydantic."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

Json = dict[str, Any]
EventKind = Literal[
    "session_start",
    "before_tool",  # the tool runs unless the hook stops it
    "permission",  # the agent is about to ask its user
    "turn_end",
]


class HookEvent(NamedTuple):
    """What an agent told a waiting hook. Nothing in it is masked yet."""

    kind: EventKind
    name: str  # the vendor's name for the event; only the vendor's own code reads this and `payload`
    payload: Json
    session: str = ""
    subagent: str | None = None
    cwd: str = "/"
    asks_user: bool = False  # the event may hold a permission request, a question or a plan

    # Of `session_start`.
    resumed: bool = False  # the conversation has a past

    # Of `before_tool` and `permission`.
    tool: str = ""
    arguments: object = None  # shown as JSON if the vendor has no better form for them
    command: str = ""  # what a shell tool would run
    powershell: bool = False
    dialog_while_waiting: bool = False  # the agent shows its own dialog although the hook has not answered

    # Of `turn_end`.
    reply: str = ""
    turn: str = ""
    sent_back: bool = False  # a hook has sent the agent back in this turn already
    background: bool = False  # subagents or commands are still at work


class HookReply(NamedTuple):
    """What the gatekeeper tells the agent. A hook that has no reply prints nothing."""

    kind: Literal[
        "allow",  # the user said yes
        "allow_always",  # and took the agent's offer not to ask again
        "deny",  # `text` is the reason, for the model
        "ask",  # the agent is to open its own dialog, with `text` as the reason
        "answer",  # `answers` has one text for each question
        "context",  # `text` is added to the start of the session
        "send_back",  # the turn goes on, with `text` as the reason
        "finish",  # the turn may end
    ]
    text: str = ""
    note: str = ""  # for the user alone, at the end of a turn
    answers: Sequence[str] = ()


class Hooks(Protocol):
    """The part `hooks` of a manifest."""

    @property
    def EVENTS(self) -> Mapping[str, EventKind]:
        """By the name under which the agent runs the gate program."""

    REPORTS_EVERY_TOOL_END: bool  # if so, a tool whose end was not reported never ran

    def decode(self, name: str, payload: Json) -> HookEvent: ...

    def encode(self, event: HookEvent, reply: HookReply) -> Json | None:
        """What the hook prints. For `ask`, None means that the agent cannot ask, so the hook has to wait.

        `ask` and `deny` are also encoded ahead of time, for an event with an empty payload.
        """

    def dialog_closed(self) -> bool:
        """Runs inside a waiting hook while Talkak is down. True once the user has answered in the pane."""
