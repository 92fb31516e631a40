"""The whole path once: a prompt, a commit and a fact, seen through the CLI."""

import json

from tests.support.agents import Run, Say
from tests.support.waiting import eventually


def steps(word):
    fact = json.dumps({"node_type": "flow", "title": f"fact {word}", "provenance": "inferred"})
    summary = json.dumps({"kind": "note", "headline": word})
    return (
        Run(f"git commit --allow-empty -m 'commit {word}'", when=word),
        Say(f"<dk-node>{fact}</dk-node>\n<dk-summary>{summary}</dk-summary>\n\nend {word}", when=word),
    )


def assert_recorded_once(instance, project, word):
    def found():
        hits = sorted(hit["kind"] for hit in instance.json("search", word, "--project", project.id))
        nodes = instance.json("graph", "list", "--project", project.id)
        return hits, sorted((node["node_type"], node["provenance"]) for node in nodes if word in node["title"])

    expected = ["command", "commit", "node", "prompt", "reply"], [("change", "confirmed"), ("flow", "inferred")]
    eventually(lambda: found() == expected, found)
