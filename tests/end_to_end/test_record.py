"""The record of the real agent CLIs, against what the scripted models sent them."""

import json
import subprocess

import pytest
import zstandard

from talkak.proto.messages.actor import Check
from talkak.proto.messages.record import ConversationGet, SessionList, SessionResume
from talkak.proto.messages.search import Search
from talkak.proto.messages.terminal import TerminalPaste
from talkak.proto.messages.usage import UsageGet
from talkak.proto.messages.workspace import PaneClose
from talkak.ui.desktop.features.reader.page import ReaderPage
from tests.support.agents import FLAGS, Agent, Delegate, Run, Say, Write
from tests.support.claude_model import DEFAULT_USAGE
from tests.support.transcripts import caught_up
from tests.support.waiting import eventually
from tests.support.window import open_window

SECRET = "gh" + "p_" + "k2m9x7c4v1b6" * 3


def headless(agent, *arguments):
    """Outside Talkak: the real program, with no pane and no hooks."""
    command = [agent.instance.bin / agent.name, *arguments]
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "check": True}
    return subprocess.run(command, cwd=agent.folder, env=agent.instance.env, **options).stdout


def steps(talkak, session):
    caught_up(talkak)
    return talkak.call(ConversationGet(session=session)).entries


def warnings(talkak):
    return [finding for finding in talkak.call(Check(), to="transcript_scanner").findings if finding.level != "ok"]


def files_holding(talkak, text):
    found = subprocess.run(["grep", "-rlF", "-D", "skip", text, talkak.home.root], capture_output=True, text=True)
    return found.stdout.splitlines()


def check_work(entries, folder):
    failed, long = (entry for entry in entries if entry.kind == "command")
    assert (failed.text, failed.outcome, failed.exit_code, failed.output.strip()) == (
        "echo no; exit 3",
        "failed",
        3,
        "no",
    )
    assert (long.exit_code, long.output.split()[0], long.output.split()[-1]) == (0, "1", "30000")
    assert [(e.path, e.text, e.outcome) for e in entries if e.kind == "edit"] == [
        (f"{folder}/a.txt", "@@\n+hello", "ok")
    ]
    assert [entry.kind for entry in entries if entry.subagent][-1] == "reply"


WORK = (Run("echo no; exit 3"), Run("seq 30000"), Write("a.txt", "hello\n"), Delegate("Subtask"))


def test_claude_through_subagent_resume_compaction_and_fork(talkak):
    agent, before = Agent(talkak, "claude", talkak.project(git=True), None), warnings(talkak)
    usage = {"input_tokens": 700, "output_tokens": 80, "cache_read_input_tokens": 9, "cache_creation_input_tokens": 6}
    agent.script(*WORK, Say("Done.", extra={"usage": usage}))
    first = headless(agent, "-p", "begin", "--output-format", "json", "--allowedTools", "Bash,Write,Agent")
    session = json.loads(first)["session_id"]
    headless(agent, "-p", "again", "--resume", session)
    fork = json.loads(headless(agent, "-p", "aside", "--resume", session, "--fork-session", "--output-format", "json"))
    headless(agent, "-p", "/compact", "--resume", session)

    check_work(steps(talkak, session), agent.folder)
    prompts = [e.text for e in steps(talkak, fork["session_id"]) if e.kind == "prompt" and not e.subagent]
    assert prompts == ["begin", "again", "aside"]
    plain = len(talkak.claude_model.requests) - 1
    used = talkak.call(UsageGet(project=agent.project.id, by=["session"]))
    assert dict(used.totals) == {
        "input": 700 + plain * DEFAULT_USAGE["input_tokens"],
        "output": 80 + plain * DEFAULT_USAGE["output_tokens"],
        "cache_read": 9,
        "cache_write": 6,
    }
    assert (used.by["session"][1].key, used.by["session"][1].output) == (
        fork["session_id"],
        DEFAULT_USAGE["output_tokens"],
    )
    assert warnings(talkak) == before


def test_codex_through_subagent_resume_fork_archive_and_compression(talkak):
    agent, before = Agent(talkak, "codex", talkak.project(git=True), None), warnings(talkak)
    asked = len(talkak.codex_model.requests)
    wait = {"calls": [{"name": "wait_agent", "namespace": "collaboration", "arguments": {}}]}
    agent.script(*WORK, Say("", when='"thread_source\\":\\"user', extra=wait))
    first = headless(agent, "exec", "--json", "--sandbox", "danger-full-access", "begin")
    session = json.loads(first.splitlines()[0])["thread_id"]
    agent.script(Say("Again.", extra={"usage": {"input": 1200, "cached": 1000, "output": 40}}))
    headless(agent, "exec", "resume", session, "again")
    headless(agent, "exec", "fork", session, "aside")
    entries = steps(talkak, session)
    check_work(entries, agent.folder)

    (rollout,) = talkak.codex_dir.rglob(f"*{session}.jsonl")
    (archive := talkak.codex_dir / "archived_sessions").mkdir(exist_ok=True)
    (archive / f"{rollout.name}.zst").write_bytes(zstandard.compress(rollout.read_bytes()))
    rollout.unlink()
    assert steps(talkak, session) == entries
    listed = talkak.call(SessionList(project=agent.project.id)).sessions
    assert [(s.title, s.parent, s.transcript[-4:]) for s in listed] == [
        ("aside", session, "sonl"),
        ("begin", None, ".zst"),
    ]
    plain = len(talkak.codex_model.requests) - asked - 1
    totals = talkak.call(UsageGet(project=agent.project.id)).totals
    assert dict(totals) == {"input": 200 + plain * 100, "output": 40 + plain * 10, "cache_read": 1000, "cache_write": 0}
    assert warnings(talkak) == before


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_pane_is_recorded_outside_its_grant_and_can_be_resumed_and_forgotten(talkak, name):
    project, outside = talkak.project(), talkak.folder(git=True)
    agent = Agent(talkak, name, project, talkak.pane(project))
    talkak.call(TerminalPaste(pane=agent.pane, text=f"cd {outside}", enter=True))
    agent.launch(*FLAGS[name]).send(f"zqwander with {SECRET}", Run(f"echo zqwander {SECRET}"), Say("Here: zqwander."))
    hit = eventually(lambda: talkak.call(Search(query="zqwander", project=project.id)).hits)[0]
    assert (hit.session, hit.agent) == (agent.session, name)
    assert talkak.call(SessionResume(session=hit.session)).pane == agent.pane

    eventually(lambda: talkak.call(Search(query="here", project=project.id)).hits)
    agent.wait("done")
    agent.quit()
    talkak.call(PaneClose(pane=agent.pane))
    with open_window(talkak) as window:
        window.api.run("reader.open", session=hit.session)
        window.click("Resume in a pane")
        resumed = window.until(lambda: window.api.navigator.pages.current is None and window.api.place.pane).id
        window.until(lambda: resumed in window.api.model.statuses and window.api.model.statuses[resumed].session)
        window.press("Mod+R")
        window.until(lambda: any(page.stream.following for page in window.find(ReaderPage)))
        window.wait_for_text("Here: zqwander.", within=window.find(ReaderPage)[0])
    talkak.wait_for_text(resumed, "zqwander")

    talkak.call(PaneClose(pane=resumed))
    eventually(lambda: not files_holding(talkak, SECRET), lambda: files_holding(talkak, SECRET))
    assert files_holding(talkak, "qwander")
    talkak.run("forget", hit.session)
    eventually(lambda: not files_holding(talkak, "qwander"), lambda: files_holding(talkak, "qwander"))
