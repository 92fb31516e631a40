"""What is known of a pane. The state machine takes these values and returns new ones."""

from dataclasses import dataclass, field

from talkak.actors.agents.signals import Start
from talkak.proto.messages.status import State


@dataclass
class AgentProcess:
    """One process of an agent."""

    start: Start
    started_at: float
    session: str | None = None
    transcript: str | None = None
    cwd: str = ""
    located: bool = False  # `cwd` is the agent's own word, and no longer follows its commands
    ready: bool = False  # past its start-up dialogs
    hooked: bool = False  # a hook has come
    unhooked: str = ""  # why none will
    reports: bool = False  # it tells by itself when it is busy
    shows_dialogs: bool = False  # and when a dialog is open
    suspended: bool = False
    quit: bool = False

    working: bool = False
    turns: int = 0
    worked_at: float = 0  # the last proof of work; an end from before it is old news
    idle_at: float = 0  # when the agent reported that it had stopped, unless it has reported work since
    tools: dict[str, tuple[str, str]] = field(default_factory=dict)  # id -> what it does, and whose it is
    subagents: tuple[str, ...] = ()
    compacting: bool = False
    asked: str = ""  # what a hook says may be asked
    dialog: str = ""
    question: str = ""
    outcome: tuple[State, str] | None = None  # the state and detail to rest in, once the work stops
    outcome_at: float = 0
    outcome_source: str = ""
    settling: bool = False  # it says that it is idle, and the hook that tells why may be on its way
    queued: bool = False  # or a queued prompt may be about to start
    delegated: bool = False  # it stopped with subagents running, whose results will come as a prompt
    owed: bool = False  # the end of this turn is still to be announced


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
    held: str = ""  # what the gatekeeper holds with no dialog
    ended: str = ""  # how the pane's own program ended
    history: tuple[tuple[float, str, State], ...] = ()
