"""What an agent can ask. No tool takes a project: it is the pane's or, outside a pane, that of the folder."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field

from talkak.proto.client import Client
from talkak.proto.errors import NotFound, Refused
from talkak.proto.message import Model
from talkak.proto.messages import graph
from talkak.proto.messages.commits import Why
from talkak.proto.messages.search import HitKind, Search
from talkak.proto.messages.workspace import GrantFind, WorkspaceGet
from talkak.ui.text.graph import cited, relations
from talkak.ui.text.moments import minute

MAX_TEXT = 2000


class Caller(NamedTuple):
    pane: str | None
    cwd: str


class Tool(Model):
    """The fields are its arguments, and the docstring is what the agent reads."""

    model_config = ConfigDict(extra="forbid")

    def run(self, client: Client, project: str, caller: Caller) -> object:
        raise NotImplementedError

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        return _schema(cls)


class SearchTool(Tool):
    """Search this project's record: past prompts, replies, commands and their output, edits, commits and facts."""

    query: str = Field(max_length=MAX_TEXT, description="Words that must all occur; double quotes make a phrase.")
    kinds: list[HitKind] = []
    file: str | None = Field(default=None, description="Only edits, reads and commits of a path that holds this.")
    limit: int = Field(default=10, ge=1, le=50)

    def run(self, client: Client, project: str, caller: Caller) -> object:
        hits = client.call(Search(project=project, **self.model_dump())).hits
        return [
            _filled(
                kind=hit.kind,
                at=minute(hit.at),
                session=hit.session,
                node_id=hit.ref,
                path=hit.path,
                snippet=hit.snippet,
            )
            for hit in hits
        ]


class RecallTool(Tool):
    """Recall this project's current facts and open issues, with their provenance, or all that is joined to one."""

    query: str = Field(default="", max_length=MAX_TEXT, description="Words to look for. Empty gives the newest.")
    node_type: graph.NodeType | None = Field(default=None, description="By default all but change, which is a commit.")
    around: str | None = Field(default=None, description="A node's id, a commit's hash, or file:PATH from the top.")
    limit: int = Field(default=15, ge=1, le=50)

    def run(self, client: Client, project: str, caller: Caller) -> object:
        if self.around:
            found = client.call(graph.GraphAround(project=project, ref=self.around, limit=self.limit + 1))
            edges = [{"edge": edge, "ref": thing.ref, "label": thing.label} for _, edge, thing in relations(found)]
            return (_brief(found.node) if found.node else {}) | {"edges": edges}
        types = [self.node_type] if self.node_type else list(graph.FACT_TYPES)
        listed = client.call(graph.GraphList(project=project, types=types, text=self.query, limit=self.limit))
        return [_brief(node) for node in listed.nodes]


class WhyTool(Tool):
    """The commit, the session and the prompt behind a line of a file, with its receipts. Null means unknown."""

    file: str
    line: int = Field(ge=1)

    def run(self, client: Client, project: str, caller: Caller) -> object:
        origin = client.call(Why(path=str(Path(caller.cwd, self.file)), line=self.line, project=project))
        receipts = [
            {"claim": r.claim, "verdict": r.first_verdict, "now": r.verdict, "command": r.command}
            for r in origin.receipts
        ]
        told = origin.model_dump(include={"text", "commit", "title", "author", "session", "basis", "note"})
        return told | {"prompt": origin.prompt and origin.prompt[:MAX_TEXT], "receipts": receipts}


class FileFactTool(Tool):
    """File a lasting fact about this project. It stays `confirmed` only if its evidence resolves: the commit exists, \
the path exists in the project, or the command ran in this session."""

    # The graph's validator checks the arguments, so that the user sees what it refuses.
    model_config = ConfigDict(extra="allow")

    def run(self, client: Client, project: str, caller: Caller) -> object:
        claim = self.model_dump()
        return _brief(client.call(graph.GraphFile(project=project, claim=claim, pane=caller.pane, cwd=caller.cwd)))

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        schema = _schema(graph.Claim)
        schema["properties"]["evidence"] = schema.pop("$defs")["Citation"]
        schema["properties"]["node_type"]["enum"] = list(graph.FACT_TYPES)
        return schema


TOOLS: dict[str, type[Tool]] = {"search": SearchTool, "recall": RecallTool, "why": WhyTool, "file_fact": FileFactTool}


def use(caller: Caller, name: str, arguments: dict[str, Any]) -> str:
    if name not in TOOLS:
        raise NotFound(f"There is no tool {name[:80]!r}. Choose from {', '.join(TOOLS)}.")
    tool = TOOLS[name].model_validate(arguments)
    with Client() as client:
        return json.dumps(tool.run(client, _project(client, caller), caller), ensure_ascii=False)


def _schema(arguments: type[Model]) -> dict[str, Any]:
    return {key: value for key, value in arguments.model_json_schema().items() if key not in ("title", "description")}


def _project(client: Client, caller: Caller) -> str:
    if caller.pane:
        return client.call(WorkspaceGet()).pane(caller.pane).project
    if project := client.call(GrantFind(paths=[caller.cwd])).projects[0]:
        return project
    raise Refused(f"{caller.cwd} is in no project. The user can grant it with `talkak project add`.")


def _brief(node: graph.Node) -> dict[str, object]:
    told = node.model_dump(include={"node_id", "node_type", "title", "provenance", "stale", "reason"})
    status = None if node.status == "current" else node.status
    return _filled(**told, body=node.body[:MAX_TEXT], evidence=cited(node), at=minute(node.at), status=status)


def _filled(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
