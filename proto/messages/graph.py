"""Each project's facts, with their provenance, and the typed edges between facts and the work behind them."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from talkak.proto.message import Done, Event, Model, Request

NodeType = Literal["change", "identity", "structure", "issue", "flow", "metric"]
FACT_TYPES: tuple[NodeType, ...] = ("issue", "identity", "structure", "flow", "metric")
Provenance = Literal["confirmed", "inferred", "hypothesis"]
Source = Literal["git", "agent", "record", "user"]
Status = Literal["current", "resolved", "superseded", "retired", "dropped"]
# A map that is short of room shows the first of these first.
EdgeType = Literal[
    "made_in", "asked_in", "claimed_in", "resolves", "supersedes", "cites", "fixed_by", "arose_in", "relates",
    "edited", "contains", "follows", "touches",
]  # fmt: skip
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
Body = Annotated[str, StringConstraints(max_length=8000)]
Reference = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4200)]


class Evidence(Model):
    source: Source
    commit: str | None = None
    path: str | None = Field(default=None, description="From the project's first folder, if it lies there.")
    command: str | None = None
    outcome: str | None = Field(default=None, description="How the command ended.")
    repo: str | None = Field(default=None, description="The checkout that holds the commit.")
    file: str | None = Field(default=None, description="Where `path` led, which may be in a worktree.")
    digest: str | None = Field(default=None, description="Of the file, when Talkak checked it.")
    author: str | None = None
    session: str | None = None


class Node(Model):
    node_id: str
    node_type: NodeType
    project: str
    title: str
    body: str = ""
    provenance: Provenance
    evidence: Evidence
    at: float
    value: float | None = Field(default=None, description="A metric's number.")
    status: Status = Field(default="current", description="`dropped` is a commit that no branch or tag holds.")
    stale: bool = Field(default=False, description="The evidence file has changed or gone.")
    reason: str = Field(default="", description="Why it is stale, no longer current, or not confirmed as claimed.")


class GraphChanged(Event, topic="graph.changed", actor="graph_writer"):
    """Something was written to a project's graph, or erased from it."""

    project: str
    nodes: list[str] = Field(default=[], description="The ids of the last 50 nodes that were added or changed.")
    reset: bool = Field(default=False, description="The index was made anew.")


class Nodes(Model):
    nodes: list[Node]
    next: str | None = Field(default=None, description="Send it as `after` for the next page; null on the last.")


class GraphList(Request[Nodes], route="graph.list", actor="graph_writer", patience=120):
    """Nodes that match every filter, newest first; with `text`, best first."""

    project: str
    types: list[NodeType] = []
    provenances: list[Provenance] = []
    text: str = Field(default="", max_length=2000)
    stale: bool = Field(default=False, description="Only stale nodes.")
    past: bool = Field(default=False, description="Also nodes that are no longer current.")
    after: str | None = Field(default=None, pattern=r"^-?[0-9]{1,20}(\.[0-9]+)?(e[-+]?[0-9]{1,3})?/[0-9]{1,15}$")
    limit: int = Field(default=100, ge=1, le=1000)


class Thing(Model):
    """An end of an edge: a node, or the work behind one."""

    ref: str = Field(description="A node's id, `file:PATH`, `session:ID`, `prompt:KEY` or `receipt:ID`.")
    kind: NodeType | Literal["file", "session", "prompt", "receipt"]
    label: str
    at: float | None = None
    session: str | None = None
    entry: int | None = Field(default=None, description="A prompt's id in the record.")
    pane: str | None = None
    provenance: Provenance | None = None
    faded: bool = Field(default=False, description="A node that is stale or no longer current.")


class Edge(Model):
    source: str
    type: EdgeType
    target: str


class Neighbourhood(Model):
    project: str
    node: Node | None = Field(description="The centre, if it is a node.")
    things: list[Thing] = Field(description="The centre first, and nearer ones before those further out.")
    edges: list[Edge]
    more: bool = Field(default=False, description="Some neighbours are left out.")


class GraphAround(Request[Neighbourhood], route="graph.around", actor="graph_writer", patience=120):
    """A node or another thing, with its newest neighbours. The filters apply to nodes other than the centre."""

    project: str | None = Field(default=None, description="By default the first that has it.")
    ref: Reference = Field(description="A `Thing`'s ref, or a commit's hash.")
    depth: int = Field(default=1, ge=0, le=3)
    types: list[NodeType] = []
    provenances: list[Provenance] = []
    limit: int = Field(default=60, ge=1, le=500)


class Exhibit(Model):
    kind: Literal["diff", "file", "text"]
    title: str
    text: str = Field(description="Masked, and cut at 200,000 characters.")


class GraphEvidence(Request[Exhibit], route="graph.evidence", actor="graph_writer", patience=120):
    """What a node's evidence shows: the commit's diff, the file as it is now, or the command and its outcome."""

    project: str | None = None
    ref: Reference = Field(description="A node's id or `file:PATH`.")


References = Reference | Annotated[list[Reference], Field(max_length=20)]


class Citation(Model):
    commit: Reference | None = None
    path: Reference | None = None
    command: Reference | None = None


class Claim(Model):
    """A fact as an agent or the user states it. This is the content of a `<dk-node>` block."""

    node_type: NodeType
    title: Title = Field(description="The same type and title again supersede the earlier statement.")
    body: Body = ""
    provenance: Provenance = "inferred"
    evidence: Citation = Citation()
    value: float | None = Field(default=None, allow_inf_nan=False)
    resolves: References | None = Field(default=None, description="The ids or titles of issues: one, or a list.")
    supersedes: References | None = Field(default=None, description="The same, of facts.")
    relates: References | None = Field(default=[], description="The same, of any nodes.")


class GraphFile(
    Request[Node], route="graph.file", actor="graph_writer", patience=120, user_only="file a fact as the user's"
):
    """File a fact. An agent's `confirmed` stands only if its evidence resolves; a refusal is listed as rejected."""

    project: str
    claim: dict[str, Any] = Field(description="A `Claim`. It is checked here, so that a malformed one is listed too.")
    source: Literal["agent", "user"] = "agent"
    pane: str | None = None
    session: str | None = Field(default=None, description="By default that of the agent in `pane`.")
    cwd: str | None = Field(default=None, description="Where a relative evidence path starts.")

    def needs_user(self) -> bool:
        return self.source == "user"


class GraphAmend(
    Request[Node],
    route="graph.amend",
    actor="graph_writer",
    patience=120,
    user_only="confirm, correct or retire a node",
):
    """The user's word on a node, which no feed overrules. To confirm or correct one also makes it current and fresh."""

    project: str | None = None
    node: Reference
    action: Literal["confirm", "correct", "retire"]
    title: Title | None = None
    body: Body | None = None
    reason: Body = ""


class Rejection(Model):
    at: float
    session: str | None = None
    reason: str
    text: str = Field(description="The start of what was sent.")


class Rejections(Model):
    rejections: list[Rejection]


class GraphRejected(Request[Rejections], route="graph.rejected", actor="graph_writer", patience=120):
    """What the validator refused, newest first."""

    project: str
    limit: int = Field(default=200, ge=1, le=1000)


class GraphRebuild(Request[Done], route="graph.rebuild", actor="graph_writer", patience=1800):
    """Make a project's index anew from its log."""

    project: str


class Briefing(Model):
    text: str = Field(description="Empty if there is nothing to tell.")


class GraphBriefing(Request[Briefing], route="graph.briefing", actor="graph_writer"):
    """What a new session is told: open issues and key facts, marked as data, in at most 500 tokens."""

    project: str
