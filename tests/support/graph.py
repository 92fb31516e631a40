"""Repos, transcripts and an MCP client for the tests and benchmarks of the graph."""

import difflib
import json
import re
import subprocess
import time
from pathlib import Path

from talkak.proto.messages.actor import CatchUp
from talkak.proto.messages.graph import GraphAround, GraphList
from tests.support.children import spawn
from tests.support.transcripts import Transcript
from tests.support.waiting import eventually

GRAPH_ACTORS = ("transcript_scanner", "git_capturer", "graph_writer")


def settle(instance, *actors):
    """As `talkak sync`, without the process."""
    for actor in actors or GRAPH_ACTORS:
        backlog = instance.call(CatchUp(), to=actor)
        if backlog.done < backlog.total:
            eventually(lambda a=actor: (b := instance.call(CatchUp(look=False), to=a)).done >= b.total, actor, 900)


def nodes(instance, project, *types, **filters):
    return instance.call(GraphList(project=project.id, types=list(types), **({"limit": 1000} | filters))).nodes


def titles(instance, project, *types, **filters):
    return sorted(node.title for node in nodes(instance, project, *types, **filters))


def edges(instance, project, ref):
    """(type, label of the other end) for each edge of a thing."""
    found = instance.call(GraphAround(project=project.id, ref=ref))
    labels = {thing.ref: thing.label for thing in found.things[1:]}
    return {(edge.type, labels.get(edge.target) or labels[edge.source]) for edge in found.edges}


def log_path(instance, project):
    return instance.home.store("graph_writer") / f"{project.id}.jsonl"


def logged(instance, project):
    return [json.loads(line) for line in log_path(instance, project).read_bytes().splitlines()]


def commit(instance, folder, message, files=None):
    for name, text in (files or {}).items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    instance.git(folder, "add", "-A")
    instance.git(folder, "commit", "--allow-empty", "-m", message)
    return instance.git(folder, "rev-parse", "HEAD")


class Work(Transcript):
    """A session whose edits and `shell` commands really happen. Unless it is given a time, it keeps real time."""

    def __init__(self, instance, folder, at=None):
        super().__init__(instance, folder, at=at)
        self._env, self._live = instance.env, at is None

    def line(self, *arguments, **fields):
        self.at = max(self.at, time.time() - 0.001) if self._live else self.at
        return super().line(*arguments, **fields)

    def file(self, **fields):
        return self.reply(f"Noted.\n<dk-node>{json.dumps(fields)}</dk-node>")

    def ran(self, line, output="", exit_code=0):
        return self.command(line, output, exit_code=exit_code)

    def shell(self, line):
        self.call("Bash", command=line)
        output = subprocess.check_output(["bash", "-c", line], cwd=self.cwd, env=self._env, text=True)
        return self.result(output, details={"stdout": output})

    def write(self, name, text):
        path = Path(self.cwd, name)
        old = path.read_text() if path.exists() else ""
        self.call("Write", file_path=str(path), content=text)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        hunks = []
        for line in list(difflib.unified_diff(old.splitlines(), text.splitlines(), lineterm=""))[2:]:
            if header := re.match(r"@@ -(\d+),?(\d*) \+(\d+),?(\d*)", line):
                numbers = zip(("oldStart", "oldLines", "newStart", "newLines"), header.groups(), strict=True)
                hunks.append({name: int(number or 1) for name, number in numbers} | {"lines": []})
            else:
                hunks[-1]["lines"].append(line)
        details = {"type": "update" if old else "create", "filePath": str(path), "content": text}
        return self.result("Written.", details=details | {"structuredPatch": hunks if old else []})


class McpSession:
    """`talkak mcp` as an agent runs it."""

    def __init__(self, instance, cwd, pane=None):
        env = instance.env | ({"TALKAK_PANE_ID": pane} if pane else {})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = spawn([instance.command, "mcp"], cwd=cwd, env=env, text=True, **pipes)
        client = {"name": "test", "version": "1"}
        self.server = self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        print('{"jsonrpc":"2.0","method":"notifications/initialized"}', file=self.process.stdin, flush=True)

    def exchange(self, line):
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def request(self, method, **params):
        return self.exchange(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))["result"]

    def call(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert not result["isError"], result
        return json.loads(result["content"][0]["text"])

    def refusal(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert result["isError"], result
        return result["content"][0]["text"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()
