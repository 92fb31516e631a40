"""What is known of a pane. `transitions.step` takes one `PaneModel` and returns the next."""

from dataclasses import dataclass, field

from talkak.actors.agents.signals import Start
from talkak.proto.messages.status import State


@dataclass
class AgentProcess:
    """One process of an agent. The names of the fields are stored in hooks.sqlite."""

    # The process and its conversation.
    start: Start
    started_at: float
    session: str | None = None
    transcript: str | None = None
    cwd: str = ""
    located: bool = False  # the agent has named `cwd`, which from then on ignores where its commands go
    ready: bool = False  # the agent is past its start-up dialogs
    suspended: bool = False
    quit: bool = False  # the user ended the conversation

    # Which sources have been heard from.
    hooked: bool = False  # at least one hook has come
    unhooked: str = ""  # why no hook will come, with the remedy
    reports: bool = False  # the agent's own files tell when it is busy and when it is idle
    shows_dialogs: bool = False  # its files or its screen tell when a dialog is open

    # The turn in progress.
    working: bool = False
    turns: int = 0
    worked_at: float = 0  # the time of the last proof of work; a report of an earlier end is ignored
    idle_at: float = 0  # when the agent reported that it had stopped, or 0 if it has reported work since
    tools: dict[str, tuple[str, str]] = field(default_factory=dict)  # a running tool's id -> its label and subagent
    subagents: tuple[str, ...] = ()
    compacting: bool = False
    asked: str = ""  # the request that a hook announced; another hook may answer it before any dialog opens
    dialog: str = ""  # the dialog that is open
    question: str = ""  # the question that this turn will end with, without a dialog

    # The end of the turn.
    outcome: tuple[State, str] | None = None  # the state and detail to rest in once the work stops
    outcome_at: float = 0
    outcome_source: str = ""
    settling: bool = False  # the agent reports idle, and the state waits a moment for a hook or a queued prompt
    queued: bool = False  # a queued prompt may end that idleness at once
    delegated: bool = False  # the turn stopped with subagents running, whose results will come as a prompt
    background: int = 0  # the commands that were still running when the turn stopped
    owed: bool = False  # the end of this turn has not been announced to the user yet


@dataclass(frozen=True)
class ResumableConversation:
    start: Start
    session: str
    cwd: str


@dataclass
class PaneModel:
    project: str
    since: float
    state: State = "shell"
    detail: str = ""
    signal: str = "the pane opened"
    unseen: bool = False
    announcements: int = 0  # rises when the state is news for the user
    run: AgentProcess | None = None
    launches: int = 0
    last: ResumableConversation | None = None
    lost: bool = False  # the last conversation did not end by the user's choice
    held: str = ""  # the request that the gatekeeper holds while the agent shows no dialog
    ended: str = ""  # how the pane's own program ended
    history: tuple[tuple[float, str, State], ...] = ()
