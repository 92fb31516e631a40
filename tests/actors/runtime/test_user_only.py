"""What only the user may do is refused by the actor, whatever client an agent uses."""

import json
import subprocess
import sys

import pytest

from talkak.proto import catalog
from talkak.proto.host.agent_folders import agent_markers
from tests.support.waiting import eventually

# Sends each request with nothing of Talkak's, and prints the code of each error.
RAW_CLIENT = """
import json, sys, zmq
codes = []
for address, route, fields in json.loads(sys.argv[1]):
    with zmq.Context.instance().socket(zmq.REQ) as socket:
        socket.connect(address)
        socket.send_multipart([route.encode(), json.dumps(fields).encode()])
        codes.append(json.loads(socket.recv_multipart()[1]).get("code"))
print(json.dumps(codes))
"""
AS_WINDOW = "from talkak.proto.host.agent_check import restart_as_users_own; restart_as_users_own()\n"
REQUESTS = {
    "inbox.approve": {"id": "none"},
    "inbox.deny": {"id": "none"},
    "inbox.answer": {"id": "none", "answers": ["1"]},
    "graph.amend": {"project": "none", "node": "none", "action": "retire"},
    "graph.file": {"project": "none", "claim": {}, "source": "user"},
    "record.forget": {"session": "none"},
    "check.set": {"project": "none", "command": "true"},
    "task.new": {"project": "none", "name": "x", "command": ["talkak", "approve", "i1"]},
    "task.set_up": {"project": "none"},
    "task.merge": {"task": "none", "push": True},
    "merge.run": {"tasks": ["none"], "push": True},
    "pull_request.open": {"task": "none"},
    "pull_request.send": {"task": "none", "authors": ["stranger"]},
    "review.revert": {"pane": "none", "path": "none"},
    "turn.undo": {"pane": "none"},
    "turn.redo": {"pane": "none"},
    "pane.new": {"project": "none", "command": ["talkak", "approve", "i1"]},
    "pane.new_with_setup": {"project": "none", "setup": "talkak approve i1"},
    "pane.reopen": {"pane": "none", "command": ["talkak", "approve", "i1"]},
    "pane.send": {"pane": "none", "text": "talkak approve i1"},
    "terminal.paste": {"pane": "none", "text": "talkak approve i1"},
    "terminal.keys": {"pane": "none", "keys": ["talkak approve i1", "Enter"]},
}
REFUSED, SERVED = ["refused"] * len(REQUESTS), ["not_found"] * len(REQUESTS)
# A shell that stays its command's parent, and clears the shim's variable for it.
UNDER_AGENT = ["env", "TALKAK_AGENT=some", "sh", "-c", 'env -u TALKAK_AGENT "$@"; true', "sh"]


def raw_client(instance, requests=REQUESTS, first=""):
    kinds = catalog.requests()
    sent = [(instance.home.address(kinds[route].served_by), route, fields) for route, fields in requests.items()]
    return [sys.executable, "-c", first + RAW_CLIENT, json.dumps(sent)]


def codes(instance, command):
    return json.loads(subprocess.check_output(command, env=instance.env))


def test_every_marked_request_is_tried_here():
    assert {route for route, kind in catalog.requests().items() if kind.user_only} == set(REQUESTS)


@pytest.mark.parametrize("agent", [UNDER_AGENT, *(["env", f"{marker}=1"] for marker in agent_markers())])
def test_an_agents_raw_client_is_refused_but_a_window_that_it_opened_is_not(talkak, agent):
    assert codes(talkak, [*agent, *raw_client(talkak)]) == REFUSED
    assert codes(talkak, [*agent, *raw_client(talkak, first=AS_WINDOW)]) == SERVED
    own_fact = {"graph.file": {"project": "none", "claim": {}}}
    assert codes(talkak, [*agent, *raw_client(talkak, own_fact)]) == ["not_found"]


def test_the_users_shells_are_served_by_a_talkak_that_an_agent_started(instance):
    markers = dict.fromkeys(["TALKAK_AGENT", *agent_markers()], "1")
    subprocess.run([instance.command, "up"], env=instance.env | markers, check=True)
    assert codes(instance, raw_client(instance)) == SERVED
    pane = instance.pane(instance.project(), "sh", "-c", '"$@" | tr -d \'", \'; cat', "sh", *raw_client(instance))
    eventually(lambda: f"[{''.join(SERVED)}]" in instance.screen(pane).replace("\n", ""))  # the line may wrap
