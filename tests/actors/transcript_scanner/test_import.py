import json
import os
import signal
import uuid

import pytest

from talkak.actors.transcript_scanner.store.entries import CUT, MAX_OUTPUT
from talkak.proto.messages.actor import CatchUp, Check, Ping
from talkak.proto.messages.record import ConversationGet, EntryList, OriginFind, RecordGrew, SessionList
from talkak.proto.messages.search import Search
from talkak.proto.messages.usage import UsageGet
from talkak.proto.messages.workspace import ProjectAdd, ProjectRemove
from tests.support.make_history import write_history
from tests.support.transcripts import caught_up
from tests.support.waiting import eventually

ACTOR = "transcript_scanner"


def kill(talkak, pid):
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: talkak.call(Ping(), to=ACTOR).pid != pid)


def test_what_is_kept_outlives_its_file(record):
    chat = record.transcript().prompt("Fix it").command("pytest", "\x1b[31m1 failed\x1b[0m", exit_code=1)
    chat.call("Read", file_path="/app/a.py").result("the content").edit("a.py", "x\nold\ny", "x\nnew\ny")
    chat.command("seq", "first " + "x " * 50_000 + "last").reply("Done")
    before = record.entries(chat.session)
    chat.path.unlink()
    prompt, failed, read, edit, long, reply = record.entries(chat.session)

    assert before == [prompt, failed, read, edit, long, reply]
    assert (prompt.kind, prompt.text, reply.kind, reply.text, reply.final) == (
        "prompt",
        "Fix it",
        "reply",
        "Done",
        True,
    )
    assert (failed.text, failed.output, failed.outcome, failed.exit_code) == ("pytest", "1 failed", "failed", 1)
    assert (read.kind, read.path, read.output) == ("read", "/app/a.py", "")
    assert (edit.path, edit.text) == (f"{record.folder}/a.py", "@@\n x\n-old\n+new\n y")
    head, tail = long.output.split(CUT)
    assert (head[:5], tail[-4:], len(head + tail)) == ("first", "last", MAX_OUTPUT)
    assert "no longer has this session" in record.talkak.fails("resume", chat.session)


def test_a_grant_covers_subfolders_and_worktrees_and_nothing_else(record):
    talkak, worktree = record.talkak, record.folder.with_name(record.folder.name + "-tree")
    caught_up(talkak)
    talkak.git(record.folder, "worktree", "add", worktree)
    sibling = talkak.folder(record.folder.name + "-other")
    inside = [record.transcript(folder).prompt("granted") for folder in (record.folder / "한글 50%", worktree)]
    outside = record.transcript(sibling).prompt("zqprivate")

    assert {hit.session for hit in record.search("granted")} == {chat.session for chat in inside}
    assert b"zqprivate" not in record.stored_bytes()
    assert outside.session.encode() not in record.stored_bytes()
    later = talkak.call(ProjectAdd(folder=str(sibling)))
    assert [hit.project for hit in record.search("zqprivate", project=None)] == [later.id]


def test_sessions_follow_the_closest_grant_and_hide_with_their_project(record):
    (inner := record.folder / "inner").mkdir()
    chat = record.transcript(inner).prompt("zqnested")
    assert record.search("zqnested")
    project = record.talkak.call(ProjectAdd(folder=str(inner)))
    assert not record.search("zqnested")
    assert record.search("zqnested", project=project.name)[0].session == chat.session

    for removed in (project, record.project):
        record.talkak.call(ProjectRemove(project=removed.id))
    assert not record.search("zqnested", project=None)
    record.talkak.call(ProjectAdd(folder=str(inner)))
    assert record.search("zqnested", project=None)


def test_a_line_is_searchable_unasked_and_a_call_gets_its_result_later(record):
    chat = record.transcript().prompt("start")
    cursor = record.entries(chat.session)[0].cursor
    for event in record.talkak.client.events(RecordGrew, 60):
        if event is None:
            chat.call("Bash", command="make zqlive")
        elif chat.session in event.sessions:
            break
    assert record.talkak.call(Search(query="zqlive")).hits
    (running,) = record.talkak.call(EntryList(after=cursor)).entries

    chat.result("zqbuilt", details={"stdout": "zqbuilt"})
    (ended,) = record.ask(EntryList(after=running.cursor)).entries
    assert (running.outcome, ended.outcome, ended.id) == ("running", "ok", running.id)
    assert [hit.entry for hit in record.search("zqlive zqbuilt")] == [running.id]


@pytest.mark.parametrize("fork_first", [False, True])
def test_a_fork_shows_its_history_which_is_stored_and_counted_once(record, fork_first):
    original = record.transcript().prompt("zqshared").command("ls", "a").reply("one", output=10)
    fork = original.fork(record.talkak).prompt("second").reply("two", output=7)
    if fork_first:
        hidden = original.path.rename(original.path.with_suffix(".hidden"))
        assert record.search("zqshared")[0].session == fork.session
        hidden.rename(original.path)
    os.utime(original.path, (1, 1))

    assert record.texts(original.session) == ["zqshared", "ls", "one"]
    assert record.texts(fork.session) == ["zqshared", "ls", "one", "second", "two"]
    assert [hit.session for hit in record.search("zqshared")] == [original.session]
    shares = record.ask(UsageGet(project=record.project.id, by=["session"])).by["session"]
    assert {share.key: share.output for share in shares} == {original.session: 10, fork.session: 7}
    listed = record.ask(SessionList(project=record.project.id)).sessions
    assert [(s.parent, s.entries, s.prompts) for s in listed] == [(original.session, 5, 1), (None, 3, 1)]


def test_pages_cover_a_conversation_whose_rows_share_one_time(record):
    chat, names = record.transcript(), [f"line {number}" for number in range(2500)]
    row = json.loads(chat.line("user", ""))
    rows = (row | {"uuid": str(uuid.uuid4()), "message": {"content": name}} for name in names)
    entries = chat.append("".join(json.dumps(row) + "\n" for row in rows).encode()) and record.entries(chat.session)
    assert [entry.text for entry in entries] == names

    def page(**where):
        found = record.talkak.call(ConversationGet(session=chat.session[:8], limit=4, **where))
        return [names.index(entry.text) for entry in found.entries], found.earlier, found.later

    assert page() == ([0, 1, 2, 3], False, True)
    assert page(last=True) == ([2496, 2497, 2498, 2499], True, False)
    assert page(around=entries[9].id) == ([7, 8, 9, 10], True, True)
    assert page(before=entries[2].id) == ([0, 1], False, True)
    assert page(after=entries[2497].id) == ([2498, 2499], True, False)


def test_an_edit_leads_to_its_prompt(record):
    chat = record.transcript().prompt("first").edit("a.py", "1", "2").prompt("second").edit("b.py", "1", "2")
    chat.edit("a.py", "2", "3").prompt("third").call("Write", file_path=f"{record.folder}/a.py", content="")
    chat.result("refused", failed=True)
    paths = [f"{record.folder}/a.py"]
    assert [o.prompt.text for o in record.ask(OriginFind(paths=paths)).origins] == ["second", "first"]
    assert [o.prompt.text for o in record.ask(OriginFind(paths=paths, last_only=True)).origins] == ["second"]
    assert [o.prompt.text for o in record.ask(OriginFind(paths=paths, containing="+2")).origins] == ["first"]


def test_an_import_that_is_killed_goes_on_and_a_restart_rereads_nothing(record):
    talkak, folder = record.talkak, record.talkak.folder()
    answers = write_history(talkak.claude_dir, [str(folder)], 15, seed=3)
    pid, project = talkak.call(Ping(), to=ACTOR).pid, talkak.call(ProjectAdd(folder=str(folder)))
    talkak.call(CatchUp(), to=ACTOR)  # answered after the first batch
    kill(talkak, pid)

    caught_up(talkak)
    totals, wanted = talkak.json("usage", "--project", project.name)["totals"], answers["tokens"]
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    assert list(totals.values()) == [wanted[name] for name in names]
    for word, session in answers["needles"].items():
        assert [hit.session for hit in talkak.call(Search(query=word)).hits] == [session]

    # Spoiled behind the scanner's back: to read any of these again would add a finding.
    findings, pid = talkak.call(Check(), to=ACTOR), talkak.call(Ping(), to=ACTOR).pid
    os.kill(pid, signal.SIGSTOP)
    for path in talkak.claude_dir.glob(f"projects/*{folder.name}/*.jsonl"):
        before = path.stat()
        path.write_bytes(b"x\n" * (before.st_size // 2) + b"\n" * (before.st_size % 2))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    kill(talkak, pid)
    assert caught_up(talkak).total == 0
    assert talkak.call(Check(), to=ACTOR) == findings
