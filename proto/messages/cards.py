"""Cards, the directive that asks agents for them, one-shot jobs, and the notebook."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from talkak.proto.message import Done, Event, Model, Request, new_id

MAX_PHRASE_CHARACTERS = 8000
JOB_PATIENCE = 1800  # a job has 90 s once it runs, and may wait for others first

CardKind = Literal["recap", "plan", "question", "concept", "note"]
JobId = Annotated[str, StringConstraints(min_length=1, max_length=64)]


class Step(Model):
    text: str
    state: Literal["done", "now", "todo"] = "todo"


class CardContent(Model):
    """What a `<dk-summary>` block says."""

    kind: CardKind
    headline: str
    body: str = ""
    changed: list[str] = Field(default=[], description="Of a recap.")
    next: str = Field(default="", description="Of a recap.")
    steps: list[Step] = Field(default=[], description="Of a plan.")
    options: list[str] = Field(default=[], description="Of a question.")
    recommendation: str = Field(default="", description="Of a question.")
    term: str = Field(default="", description="Of a concept; `body` explains it.")


class Card(CardContent):
    id: str
    at: float
    project: str
    pane: str | None
    agent: str
    session: str
    source: Literal["agent", "derived", "summary"] = Field(
        description="The agent's own block, the record of a turn without a sound block, or `card.summarize`."
    )
    problem: str = Field(default="", description="Why a card was derived.")


class Cards(Model):
    cards: list[Card]


class CardAdded(Event, Card, topic="card.added", actor="summary_runner"):
    """An agent wrote a block, a turn ended, or a summary was made. The same `id` may come twice."""


class CardsErased(Event, topic="card.erased", actor="summary_runner"):
    """Cards or notebook entries were erased."""


class CardList(Request[Cards], route="card.list", actor="summary_runner"):
    """Cards, newest first."""

    pane: str | None = None
    session: str | None = None
    project: str | None = None
    limit: int = Field(default=50, ge=1, le=500)


class CardLatest(Request[Cards], route="card.latest", actor="summary_runner"):
    """The newest card of every pane that has one."""


class Summarize(Request[Card], route="card.summarize", actor="summary_runner", patience=JOB_PATIENCE):
    """Make a card for a whole session with the user's own agent CLI. This spends their tokens."""

    target: str = Field(description="A pane's id or a session's.")
    job: JobId = Field(default_factory=lambda: new_id("j"), description="For `job.cancel`.")


class Change(Model):
    before: str
    after: str
    why: str = ""


class Phrasing(Model):
    original: str
    natural: str
    changes: list[Change] = []


class Phrase(Request[Phrasing], route="phrase.make", actor="summary_runner", patience=JOB_PATIENCE):
    """Turn rough or non-native text into natural English with the user's own agent CLI. This spends their tokens."""

    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_PHRASE_CHARACTERS)]
    job: JobId = Field(default_factory=lambda: new_id("j"), description="For `job.cancel`.")


class PhrasePut(Request[Done], route="phrase.put", actor="summary_runner"):
    """Put text in a pane without sending it. Refused while the pane's agent shows a dialog."""

    pane: str
    text: str = Field(max_length=10 * MAX_PHRASE_CHARACTERS)


class JobCancel(Request[Done], route="job.cancel", actor="summary_runner"):
    """End a summary or a phrase that runs or waits. Its own request then fails."""

    job: JobId


class Term(Model):
    """One entry of the notebook."""

    id: str
    at: float
    kind: Literal["term", "correction"]
    text: str = Field(description="The term, or the natural English.")
    original: str = Field(default="", description="What the user wrote.")
    note: str = Field(default="", description="The term in plain words, or why the text changed.")
    project: str | None = None
    session: str | None = None


class Terms(Model):
    terms: list[Term]


class TermList(Request[Terms], route="term.list", actor="summary_runner"):
    """The notebook, newest first."""

    query: str = Field(default="", max_length=1000, description="Words that must all occur, in any case.")
    limit: int = Field(default=200, ge=1, le=2000)


class TermRemove(Request[Done], route="term.remove", actor="summary_runner"):
    """Erase one entry of the notebook."""

    id: str


class Directive(Model):
    text: str = Field(description="What a newly started agent is told.")
    source: str = Field(description="The file that it comes from.")
    override: str = Field(description="The file that overrides it for the scope asked about; it may not exist.")


class DirectiveGet(Request[Directive], route="directive.get", actor="summary_runner"):
    """The directive of all projects, or of one."""

    project: str | None = None
    customise: bool = Field(default=False, description="First make the override, as a copy, unless it exists.")
