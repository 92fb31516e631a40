"""Search over the record, and over the facts that other actors hand to it."""

from typing import Literal

from pydantic import Field

from talkak.proto.bus.untyped_search import SEARCH_ACTOR, SEARCH_ROUTE, SEARCH_SECONDS
from talkak.proto.bus.untyped_search import HitKind as HitKind
from talkak.proto.message import Model, Request

FactKind = Literal["commit", "node", "decision"]


class Hit(Model):
    entry: int
    session: str | None = Field(description="Null for a fact that came from no session.")
    project: str
    agent: str | None
    at: float
    kind: HitKind
    title: str = Field(description="The session's title, or the fact's first line.")
    path: str = ""
    ref: str | None = Field(default=None, description="For a fact, the id that its owner knows it by.")
    snippet: str
    highlights: list[tuple[int, int]] = Field(description="Start and end of each match in `snippet`, in code points.")


class Hits(Model):
    hits: list[Hit]


class Search(Request[Hits], route=SEARCH_ROUTE, actor=SEARCH_ACTOR, patience=SEARCH_SECONDS):
    """Entries and facts that hold every word of the query, best first. Any text is a valid query."""

    query: str = Field(description="Words in double quotes must be adjacent. Empty lists the newest that fit a filter.")
    project: str | None = None
    agent: str | None = None
    kinds: list[HitKind] = []
    file: str | None = Field(default=None, description="Only edits, reads and commits of a path that holds this.")
    since: float | None = None
    until: float | None = None
    limit: int = Field(default=20, ge=1, le=1000)


class Fact(Model):
    ref: str = Field(description="Its id. A fact with the same project and `ref` is replaced.")
    kind: FactKind
    project: str = Field(description="The project's id.")
    at: float
    text: str = Field(description="A title on the first line, then the rest. Empty to take the fact out of search.")
    paths: list[str] = []
    session: str | None = Field(default=None, description="It is erased with this session.")


class Indexed(Model):
    cursor: str = Field(description="The last one stored for the source; empty at first, and after a rebuild.")


class FactIndex(Request[Indexed], route="record.index", actor="transcript_scanner", patience=120):
    """Make facts searchable. With no facts and no cursor, it only asks where the source left off."""

    source: str
    cursor: str | None = Field(default=None, description="Stored together with the facts.")
    facts: list[Fact] = Field(default=[], max_length=5000)
