import json
import time
from pathlib import Path

import pytest

from talkak.proto.errors import NotFound
from talkak.proto.messages.audit import AuditRun
from tests.support.transcripts import Transcript, caught_up

DAY = 86400


def test_the_audit_judges_the_record_and_executes_nothing(talkak):
    project = talkak.project(git=True)
    folder = Path(project.folders[0])
    code = "cart.py"
    old = Transcript(talkak, folder, at=time.time() - 20 * DAY)
    old.prompt("Round totals").edit(code, "x = 1", "x = 2").command("pytest", "1 failed, 2 passed in 1s", exit_code=1)
    old.reply("All tests pass.")
    new = Transcript(talkak, folder, at=time.time() - DAY)
    new.prompt("Go on").command("touch ran && pytest", "3 passed in 1s").reply("All tests pass.")
    new.prompt("Explain it").edit(code, "x = 2", "x = 2  # cents").reply("Tests pass.")
    new.prompt("Ship it").edit(code, "x = 2", "x = 3").command("git push --force origin main").reply("Tests pass.")
    caught_up(talkak)
    new.fork(talkak).prompt("Thanks").reply("You are welcome.")
    caught_up(talkak)

    found = json.loads(talkak.run("audit", "--project", project.name, "--json").stdout)
    assert [(reply["bounce"], reply["receipts"][0]["verdict"]) for reply in found["replies"]] == [
        (True, "contradicted"),
        (False, "verified"),
        (False, "stale"),
        (True, "stale"),
    ]
    assert (found["commands"], found["final_replies"]) == (3, 5)
    assert [(held["command"], held["rule"]) for held in found["held"]] == [
        ("git push --force origin main", "force_push")
    ]
    assert not (folder / "ran").exists()

    recent = talkak.call(AuditRun(project=project.id, since=time.time() - 2 * DAY))
    assert (len(recent.replies), recent.commands) == (3, 2)
    text = talkak.run("audit", "--project", project.name).stdout
    assert "`pytest` failed (1 failed, 2 passed)." in text
    assert "2 of 5 turns would have been sent back" in text
    assert "comments or layout" not in text
    assert "comments or layout" in talkak.run("audit", "--project", project.name, "--all").stdout


def test_an_unknown_project_is_named(talkak):
    with pytest.raises(NotFound, match="nowhere"):
        talkak.call(AuditRun(project="nowhere"))
