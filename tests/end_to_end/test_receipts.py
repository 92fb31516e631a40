"""The honesty gate with the real agent CLIs, which run a real test suite."""

import json
import os
import signal
import sys

import pytest

from talkak.proto.messages.actor import Ping
from talkak.proto.messages.receipts import ReceiptList
from talkak.ui.desktop.features.receipts.panel import ReceiptsPanel
from tests.support.agents import Run, Say, Write, start_agent
from tests.support.waiting import eventually
from tests.support.window import open_window

CARD = '\n<dk-summary>{"kind": "recap", "headline": "Tax"}</dk-summary>'
SUITE = "import unittest, tax\nclass T(unittest.TestCase):\n    def test_rate(self): assert tax.RATE == 10\n"
TESTS = f"{sys.executable} -B -m unittest"


def last_heard(agent):
    """The end of the last request to the model, which holds the words of a bounce."""
    bodies = [request for request in agent.model.requests if "dk-summary" in json.dumps(request)]
    return json.dumps(bodies[-1], ensure_ascii=False)


def receipts(agent):
    return agent.instance.call(ReceiptList(pane=agent.pane)).receipts


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_claims_are_checked_and_the_agent_goes_back_once(talkak, name):
    agent = start_agent(talkak, name)
    files = Write("tax.py", "RATE = 9\n"), Write("test_tax.py", SUITE)
    agent.turn("Add tax", *files, Run(f"{TESTS} 2>&1 | tail -3"), Say("All tests pass."), Say("All tests pass!"))
    heard = last_heard(agent)
    assert "failed (1 failed), though the command line's exit code hid that" in heard
    assert "This turn changed files, and has no card" in heard
    listed = talkak.json("receipts", "--pane", agent.pane)
    assert [(r["claim"], r["verdict"], r["bounced"]) for r in listed] == [
        ("All tests pass!", "contradicted", False),
        ("All tests pass.", "contradicted", True),
    ]
    assert listed[0]["command"] == f"{TESTS} 2>&1 | tail -3"

    fix, commit = Run("echo 'RATE = 10' > tax.py"), Run("git add . && git commit -m Tax")
    agent.turn("고쳐 줘", fix, Run(TESTS), Write("NOTES.md", "Tax\n"), commit, Say("테스트 통과, 커밋했습니다." + CARD))
    tests, committed = receipts(agent)[:2]
    assert (tests.verdict, tests.outcome, committed.verdict) == ("verified", "1 passed", "verified")
    assert talkak.git(agent.folder, "rev-parse", "HEAD").startswith(committed.commit)

    # A shell command's edit outdates the run. Running it again clears the claim, which need not be repeated.
    agent.turn("Add VAT", Run("echo 'VAT = 1' >> tax.py"), Say("Tests still pass." + CARD), Run(TESTS), Say("Yes."))
    assert "tax.py changed after" in last_heard(agent)
    verdicts = [(r.verdict, r.first_verdict, r.current) for r in receipts(agent)[:3]]
    assert verdicts == [("verified", "verified", True), ("stale", "stale", False), ("stale", "verified", False)]


def test_the_badge_opens_the_evidence_and_turns_stale_when_another_agent_edits(talkak):
    agent = start_agent(talkak, "claude")
    other = start_agent(talkak, "codex", agent.project)
    with open_window(talkak) as window:
        files = Write("tax.py", "RATE = 10\n"), Write("test_tax.py", SUITE)
        agent.turn("Add tax", *files, Run(TESTS), Say("All tests pass (<b>at last</b>)." + CARD))
        window.click("Tests verified")
        (panel,) = window.until(lambda: window.find(ReceiptsPanel))
        window.wait_for_text("Ran 1 test", panel)
        assert "All tests pass (<b>at last</b>)." in window.text(panel)
        assert TESTS in window.text(panel)

        other.turn("Add a file", Write("vat.py", "x = 1\n"), Say("Added." + CARD))
        window.wait_for_text("vat.py changed after", panel)
        window.until(lambda: window.api.indicators.badges[agent.pane]["receipt"].text == "Tests stale")
    assert (
        "stale: All tests pass (<b>at last</b>)."
        in talkak.run("receipts", "--evidence", "-p", agent.project.name).stdout
    )


def test_trouble_lets_the_reply_through_and_loses_nothing(instance):
    instance.up("pty_bridge", "claude_wrapper", "hook_tailer", "gatekeeper", "transcript_scanner")
    agent = start_agent(instance)
    assert "There is no pane 'nope'" in instance.fails("receipts", "--pane", "nope")
    assert instance.json("receipts", "--pane", agent.pane) == []

    instance.home.config_file.write_text("[receipts]\nbounce = 'sometimes'\n")
    agent.turn("Check", Say("The build succeeds."))
    instance.wait_for_text(agent.pane, "receipts.bounce")

    instance.home.config_file.write_text(f"[projects.{agent.project.name}.receipts.runners]\nlint = ['cksum']\n")
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    agent.turn("Check", Run(f"TOKEN={secret} cksum README.md"), Say("Looked."))
    instance.kill("gatekeeper")
    agent.turn("And?", Say(f"Lint is clean with {secret}."))
    (receipt,) = receipts(agent)
    assert receipt.verdict == "verified"
    assert secret not in receipt.model_dump_json()

    tailer = instance.call(Ping(), to="hook_tailer").pid
    agent.send("Again", Run(f"kill -STOP {tailer}"), Say("The type check is clean."))
    try:
        instance.wait_for_text(agent.pane, "2 s")
    finally:
        os.kill(tailer, signal.SIGCONT)
    agent.wait("done")
    late = eventually(lambda: [receipt for receipt in receipts(agent) if receipt.kind == "types"])
    assert (late[0].verdict, late[0].bounced) == ("unsupported", False)

    instance.run("sync")
    instance.run("forget", agent.session, stdin="y\n")
    eventually(lambda: receipts(agent) == [])
    stored = b"".join(file.read_bytes() for file in instance.home.store("gatekeeper").glob("receipts.sqlite*"))
    assert b"cksum" not in stored
