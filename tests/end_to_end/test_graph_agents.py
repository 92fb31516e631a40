import json
from dataclasses import dataclass

import pytest

from talkak.proto.messages.graph import GraphFile
from tests.support.agents import Run, Say, Step, Write, start_agent
from tests.support.graph import edges, nodes, settle
from tests.support.waiting import eventually

TEST = (
    "import os, unittest\n\nclass T(unittest.TestCase):\n    def test(self):\n        assert os.path.exists('tax.py')\n"
)
SUMMARY = '<dk-summary>{"kind": "note", "headline": "Done"}</dk-summary>'
CHECK = "python3 -m unittest"


@dataclass
class FileFact(Step):
    fact: dict

    def claude(self, _):
        return self.tool("mcp__talkak__file_fact", **self.fact)

    def codex(self, _):
        return self.code("mcp__talkak__file_fact", self.fact)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_real_agent_is_briefed_and_its_work_fills_the_graph(talkak, name):
    project = talkak.project(git=True)
    talkak.call(GraphFile(project=project.id, claim={"node_type": "issue", "title": "Kumquats are untaxed"}))
    agent = start_agent(talkak, name, project)
    (agent.folder / "test_tax.py").write_text(TEST)
    block = {"node_type": "flow", "title": "In a block", "provenance": "confirmed", "evidence": {"path": "tax.py"}}
    agent.turn(
        "Add the tax",
        Run(CHECK),
        Write("tax.py", "rate = 0.1\n"),
        Run(CHECK),
        FileFact({"node_type": "flow", "title": "By MCP", "provenance": "confirmed", "evidence": {"command": CHECK}}),
        Run("git add tax.py && git commit -m 'Add tax'"),
        Say(f"Tests pass.\n{SUMMARY}\n<dk-node>{json.dumps(block)}</dk-node>"),
    )
    assert "Kumquats are untaxed" in json.dumps(agent.model.requests)
    eventually(lambda: len(nodes(talkak, project, "flow")) == 2, agent.screen)
    settle(talkak)
    facts = {(n.title, n.provenance, n.stale, n.evidence.session) for n in nodes(talkak, project, "flow")}
    assert facts == {(title, "confirmed", False, agent.session) for title in ("By MCP", "In a block")}
    failure = next(node for node in nodes(talkak, project, "issue", past=True) if node.evidence.source == "record")
    assert failure.status == "resolved"
    assert ("fixed_by", "tax.py") in edges(talkak, project, failure.node_id)

    why = talkak.json("why", "tax.py:1", cwd=agent.folder)
    head = talkak.git(agent.folder, "rev-parse", "HEAD")
    assert (why["commit"], why["session"], why["prompt"]) == (head, agent.session, "Add the tax")
    assert [receipt["first_verdict"] for receipt in why["receipts"]] == ["verified"]
    around = talkak.json("graph", "show", head, "--depth", "2")
    assert {"prompt", "session", "file", "receipt"} <= {thing["kind"] for thing in around["things"]}
