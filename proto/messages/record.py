"""The record: sessions and their entries, masked. `project` is an id or a name in every request."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Event, Model, Request

EntryKind = Literal["prompt", "reply", "command", "edit", "read", "tool", "note", "decision"]
Outcome = Literal["running", "ok", "failed", "declined"]


class Entry(Model):
    """One step of a conversation. A tool call and its result are one entry."""

    id: int = Field(
        description="Orders entries by time. It changes only if a skipped line of the same instant is read."
    )
    cursor: int = Field(description="Rises as entries are stored. A call gets a new one when its result arrives.")
    session: str
    project: str
    agent: str
    cwd: str = Field(description="The folder that a command ran in, or else that the session started in.")
    pane: str | None = None
    at: float
    ended_at: float | None = Field(default=None, description="When a tool call returned.")
    kind: EntryKind
    text: str = Field(description="The prompt, reply or note; the command line; an edit's diff; a tool's input.")
    output: str = Field(default="", description="The head and tail of what a command or tool returned.")
    path: str = Field(default="", description="The file that was edited or read.")
    tool: str = ""
    outcome: Outcome | None = Field(default=None, description="Null unless the entry is a tool call.")
    exit_code: int | None = None
    subagent: str | None = None
    final: bool = Field(default=False, description="This reply ended its turn.")


class Session(Model):
    session: str = Field(description="The agent's own session id.")
    project: str
    agent: str
    cwd: str
    pane: str | None = Field(default=None, description="The pane that it last ran in, if it ran in Talkak.")
    transcript: str = Field(description="The file that it was last read from, which may be gone.")
    title: str = Field(description="The agent's title for it, or the start of its first prompt.")
    parent: str | None = Field(default=None, description="The session that it was forked from.")
    headless: bool = Field(default=False, description="From a run with no interactive terminal.")
    started_at: float
    ended_at: float
    prompts: int
    entries: int


class Sessions(Model):
    sessions: list[Session]


class SessionList(Request[Sessions], route="record.sessions", actor="transcript_scanner"):
    """Sessions, the most recently active first."""

    project: str | None = None
    agent: str | None = None
    pane: str | None = None
    since: float | None = None
    until: float | None = None
    sessions: list[str] = Field(default=[], max_length=10_000, description="Only these ids.")
    limit: int = Field(default=100, ge=1, le=20_000)


class Entries(Model):
    entries: list[Entry]
    cursor: int = Field(description="Pass it as `after` to go on.")
    more: bool
    record: str = Field(description="Changes when the record is rebuilt. Cursors then start again from 0.")


class EntryList(Request[Entries], route="record.entries", actor="transcript_scanner"):
    """Entries of all sessions in the order in which they were stored, which is not the order of time."""

    after: int = Field(default=0, ge=0, lt=2**63)
    project: str | None = None
    kinds: list[EntryKind] = []
    diffs: bool = Field(default=True, description="If false, an edit has no `text`.")
    containing: list[str] = Field(default=[], max_length=20, description="Only if `text` holds one of these, exactly.")
    limit: int = Field(default=500, ge=1, le=5000)


class Conversation(Model):
    session: Session
    entries: list[Entry] = Field(description="Oldest first.")
    earlier: bool = Field(description="There are entries before these.")
    later: bool


class ConversationGet(Request[Conversation], route="record.conversation", actor="transcript_scanner"):
    """A page of one session, with its subagents and the history that it was forked from. By default its start."""

    session: str = Field(description="Its id, or a start of the id that no other has.")
    after: int | None = Field(default=None, ge=0, lt=2**63, description="The page that follows this entry id.")
    around: int | None = Field(default=None, ge=0, lt=2**63, description="The page with this entry id in its middle.")
    before: int | None = Field(default=None, ge=0, lt=2**63, description="The page that precedes this entry id.")
    last: bool = Field(default=False, description="The last page.")
    kinds: list[EntryKind] = []
    limit: int = Field(default=200, ge=1, le=5000, description="A page also ends at about 2 million characters.")


class Origin(Model):
    entry: Entry
    prompt: Entry | None = Field(description="The user's last prompt before it.")


class Origins(Model):
    origins: list[Origin]


class OriginFind(Request[Origins], route="record.origins", actor="transcript_scanner"):
    """Edits that were not refused, or commands, each with the prompt behind it. Newest first."""

    kind: Literal["edit", "command"] = "edit"
    last_only: bool = Field(default=False, description="With `paths`, only the last edit of each.")
    paths: list[str] = Field(default=[], max_length=10_000, description="Only edits of one of these files.")
    containing: str = Field(default="", description="Only if the diff, the command or its output holds this, exactly.")
    session: str | None = None
    project: str | None = None
    since: float | None = None
    until: float | None = None
    limit: int = Field(default=20, ge=1, le=10_000)


class RecordGrew(Event, topic="record.grew", actor="transcript_scanner"):
    """Entries were stored, and can be searched. Read them with `record.entries`."""

    cursor: int
    sessions: list[str]
    projects: list[str]


class Import(Model):
    """The import has caught up when `done` equals `total`. Both count bytes of transcripts."""

    done: int = 0
    total: int = 0


class ImportProgress(Event, Import, topic="record.progress", actor="transcript_scanner"):
    """Sent while past sessions are imported, and once at the end."""


class ImportGet(Request[Import], route="record.import", actor="transcript_scanner"):
    """How far the import is."""


class Erasure(Model):
    number: int = Field(description="Rises with each erasure, so it serves as a cursor.")
    at: float
    project: str | None = Field(description="Set if all that this project had up to `at` is to be erased.")
    sessions: list[str]
    panes: list[str] = Field(default=[], description="Those that the sessions ran in.")
    originals: list[str] = Field(
        default=[], description="Sessions that the erased ones repeated, which keep that text."
    )
    forks: dict[str, float] = Field(
        default={}, description="Sessions that repeat an erased one, each with the time up to which it is erased too."
    )


class Forget(
    Request[Erasure], route="record.forget", actor="transcript_scanner", patience=900, user_only="erase the record"
):
    """Erase one session, or all data of a project, which may be a removed one. What is erased is not imported again.

    The reply comes once every actor has erased its part. An error names the parts that are left, which follow later.
    """

    session: str | None = None
    project: str | None = None


class Forgotten(Event, Erasure, topic="record.forgotten", actor="transcript_scanner"):
    """The record erased something. Every actor then erases its own copies."""


class Erasures(Model):
    erasures: list[Erasure]


class ForgottenList(Request[Erasures], route="record.forgotten_list", actor="transcript_scanner"):
    """Every erasure, oldest first, for an actor that may have missed `record.forgotten`."""

    after: int = Field(default=0, ge=0, lt=2**63)


class Resumed(Model):
    pane: str


class SessionResume(Request[Resumed], route="record.resume", actor="transcript_scanner", patience=120):
    """Go on with a session in a new pane, in its folder. If it runs in a pane already, that pane is the reply."""

    session: str
    any_endpoint: bool = Field(default=False, description="Start it with whatever endpoint and account the shell has.")
