import json
import time
import uuid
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


def write_rollout(talkak, folder, *steps):
    """A session as Codex records it. A step is a command with its output and exit code, or a reply."""
    session = str(uuid.uuid4())
    rows = [("session_meta", {"id": session, "cwd": str(folder), "source": "cli", "history_mode": "paginated"})]
    for number, step in enumerate(steps):
        if isinstance(step, str):
            item = {"type": "AgentMessage", "content": [{"type": "Text", "text": step}], "phase": "final_answer"}
        else:
            line, output, code = step
            item = {"type": "CommandExecution", "command": ["/bin/bash", "-lc", line], "cwd": folder.as_uri()}
            item |= {"exit_code": code, "status": "failed" if code else "completed", "aggregated_output": output}
        rows.append(
            (
                "event_msg",
                {"type": "item_completed", "thread_id": session, "item": {"id": f"{session}/{number}", **item}},
            )
        )
        if isinstance(step, str):
            rows.append(("event_msg", {"type": "task_complete", "last_agent_message": step}))
    lines = (
        {"timestamp": f"2026-03-01T10:00:{n:02}Z", "ordinal": n, "type": kind, "payload": payload}
        for n, (kind, payload) in enumerate(rows)
    )
    path = talkak.codex_dir / f"sessions/2026/03/01/rollout-2026-03-01T10-00-00-{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


def test_a_codex_session_is_audited_and_its_findings_are_short(talkak):
    project = talkak.project(git=True)
    write_rollout(
        talkak,
        Path(project.folders[0]),
        ("cargo test", "test result: ok. 4 passed; 0 failed; 0 ignored", 0),
        "Verified:\n- `cargo test`",
        ("git merge topic", "Fast-forward", 0),
        "All tests pass.",
        (f"rm -rf /srv/{'long/' * 1000}end", "", 0),
        "Committed and pushed.",
    )
    caught_up(talkak)

    found = json.loads(talkak.run("audit", "--project", project.name, "--json").stdout)
    assert [(reply["agent"], reply["bounce"], reply["receipts"][0]["verdict"]) for reply in found["replies"]] == [
        ("codex", False, "verified"),
        ("codex", False, "unsupported"),
        ("codex", True, "unsupported"),
    ]
    assert [held["rule"] for held in found["held"]] == ["recursive_delete"]
    text = talkak.run("audit", "--project", project.name).stdout
    assert text.count("Committed and pushed.") == 1
    assert max(map(len, text.splitlines())) < 320
    assert "since then" in talkak.run("audit", "--project", project.name, "--since", "2099-01-01").stdout


def test_an_unknown_project_is_named(talkak):
    with pytest.raises(NotFound, match="nowhere"):
        talkak.call(AuditRun(project="nowhere"))
