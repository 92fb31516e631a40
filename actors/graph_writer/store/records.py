"""The lines of a graph's log."""

import hashlib
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict

from talkak.proto.message import Model
from talkak.proto.messages.graph import EdgeType, Evidence, NodeType, Provenance, Status, Thing

SCHEMA_VERSION = 1
REJECTED = "rejected"


def fingerprint(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def node_id_for(project: str, node_type: NodeType, *identity: object) -> str:
    return f"{node_type}-{fingerprint(project, *identity)[:12]}"


def change_id(commit: str) -> str:
    return f"change-{commit[:16]}"


class StoredEdge(TypedDict):
    """An edge from the record's subject."""

    type: EdgeType
    target: str


class _Record(Model):
    schema_version: int = SCHEMA_VERSION
    key: str  # names the cause: a second record with the same subject and key is the first one again
    at: float = Field(allow_inf_nan=False)
    session: str | None = None  # the record is erased with this session
    edges: tuple[StoredEdge, ...] = ()


class NodeRecord(_Record):
    """States a node. It supersedes earlier records with the same `node_id`."""

    op: Literal["node"] = "node"
    node_id: str
    node_type: NodeType
    title: str
    body: str = ""
    provenance: Provenance
    evidence: Evidence
    value: float | None = None
    reason: str = ""
    subject: str | None = None  # what related nodes share: one check's issues, or a commit and its rewrites
    own: bool = False  # a commit by the repo's user.email

    @property
    def ref(self) -> str:
        return self.node_id


class MarkRecord(_Record):
    """Changes a node's status."""

    op: Literal["mark"] = "mark"
    node_id: str
    status: Status
    reason: str = ""

    @property
    def ref(self) -> str:
        return self.node_id


class LinkRecord(_Record):
    """Adds edges from `ref`, and describes it if it is a session, a prompt or a receipt."""

    op: Literal["link"] = "link"
    ref: str
    thing: Thing | None = None


class RejectRecord(_Record):
    op: Literal["reject"] = "reject"
    reason: str
    text: str

    @property
    def ref(self) -> str:
        return REJECTED


Record = NodeRecord | MarkRecord | LinkRecord | RejectRecord
_ADAPTER: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="op")], config={"defer_build": True})


def links(*edges: tuple[EdgeType, str | None]) -> tuple[StoredEdge, ...]:
    """The given edges, without those that have no target."""
    return tuple(StoredEdge(type=kind, target=target) for kind, target in edges if target)


def encode(record: Record) -> bytes:
    fields = record.__pydantic_serializer__.to_json(record, exclude_defaults=True)
    return b'{"schema_version":%d,"op":"%s",%s\n' % (SCHEMA_VERSION, record.op.encode(), fields[1:])


def decode(line: bytes) -> Record:
    return _ADAPTER.validate_json(line)
