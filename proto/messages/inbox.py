"""What waits for the user's answer, across all projects."""

from typing import Annotated, Literal

from pydantic import Field

from talkak.proto.message import Event, Model, Request

ItemKind = Literal["permission", "question", "plan"]
Outcome = Literal["allowed", "denied", "answered", "expired", "withdrawn"]
Syntax = Literal["shell", "diff", "markdown", "json"]
Decider = Literal["inbox", "pane", "talkak"]
MAX_ANSWER_CHARACTERS = 20_000
MAX_DETAIL_CHARACTERS = 2_000_000


class Option(Model):
    label: str
    description: str = ""


class Question(Model):
    text: str
    options: list[Option] = []
    multiple: bool = Field(default=False, description="More than one option may be chosen.")


class Item(Model):
    """One request of one agent. Its text is masked, and its id is never used again."""

    id: str
    project: str
    pane: str
    agent: str
    session: str
    subagent: str | None = None
    at: float
    kind: ItemKind
    summary: str = Field(description="One line.")
    tool: str = ""
    cwd: str = ""
    detail: str = Field(default="", description="The exact command, diff, plan or tool input.")
    omitted: int = Field(default=0, description="Characters cut from the middle of `detail`. See `inbox.get`.")
    syntax: Syntax = Field(default="json", description="Of `detail`.")
    note: str = Field(default="", description="The agent's own reason for asking.")
    risks: list[str] = Field(default=[], description="Why Talkak stopped the command, if it did.")
    always: str = Field(default="", description="If the agent offers not to ask again: what that would allow.")
    questions: list[Question] = []
    held: bool = Field(default=False, description="The pane shows no dialog for it, and its agent only seems to work.")
    files: dict[str, str] = Field(default={}, description="For each file of a diff, a stamp of the state shown.")


class Inbox(Model):
    items: list[Item] = Field(description="Oldest first.")


class InboxChanged(Event, Inbox, topic="inbox.changed", actor="gatekeeper"):
    """Everything that waits, after an item came or went."""


class InboxList(Request[Inbox], route="inbox.list", actor="gatekeeper"):
    """Everything that waits for the user."""


class InboxGet(Request[Item], route="inbox.get", actor="gatekeeper"):
    """One item with all of its `detail`, which lists cut. One that is too long even for this cannot be allowed."""

    id: str


class Decision(Model):
    item: Item
    at: float
    outcome: Outcome = Field(
        description="`expired` is a refusal. `withdrawn`: the agent stopped asking. `answered` is also for a dialog in "
        "the pane whose answer left no trace."
    )
    by: Decider
    reason: str = ""
    answers: list[str] = []
    always: bool = False


class InboxDecided(Event, Decision, topic="inbox.decided", actor="gatekeeper"):
    """An item was settled."""


class Decisions(Model):
    decisions: list[Decision]


class InboxHistory(Request[Decisions], route="inbox.history", actor="gatekeeper"):
    """The latest decisions, newest first. The record has them all."""

    limit: int = Field(default=20, ge=1, le=100)


class InboxApprove(
    Request[Decision], route="inbox.approve", actor="gatekeeper", patience=30, user_only="answer the inbox"
):
    """Allow a permission request or accept a plan. Refused if the item was settled before."""

    id: str
    always: bool = Field(default=False, description="Also take the item's `always`.")


class InboxDeny(Request[Decision], route="inbox.deny", actor="gatekeeper", patience=60, user_only="answer the inbox"):
    """Refuse an item; the agent is told the reason. Refused if the item was settled before."""

    id: str
    reason: str = Field(default="", max_length=MAX_ANSWER_CHARACTERS)


class InboxAnswer(
    Request[Decision], route="inbox.answer", actor="gatekeeper", patience=60, user_only="answer the inbox"
):
    """Answer an item's questions. Refused if the item was settled before."""

    id: str
    answers: list[Annotated[str, Field(max_length=MAX_ANSWER_CHARACTERS)]] = Field(
        min_length=1, description="One for each question: an option's label or number, or any other text."
    )
