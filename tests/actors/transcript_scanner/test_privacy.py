import time

import pytest

from talkak.actors.transcript_scanner.store.entries import MAX_OUTPUT
from talkak.proto.errors import NotFound
from talkak.proto.messages.record import Forget, ForgottenList, SessionList
from talkak.proto.messages.search import Fact, FactIndex
from talkak.proto.messages.usage import UsageGet
from talkak.proto.messages.workspace import ProjectAdd, ProjectRemove

RANDOM = "zq8f3k2m9x7c4v1b6n5a0s8d7f6g5h4j3k2l"
TOKEN = "gh" + "p_" + RANDOM


def test_no_secret_is_stored(record):
    chat = record.transcript().prompt(f"use {TOKEN}").reply(f"I use {TOKEN}.").edit(".env", "", f"DB_PASSWORD={RANDOM}")
    chat.command(f"psql postgres://app:{RANDOM}@db", f"\x1b[1m{TOKEN}\x1b[0m")
    chat.command("cat log", "x " * (MAX_OUTPUT // 4 - 6) + TOKEN + " y" * MAX_OUTPUT)
    chat.call("mcp__deploy", settings={"lines": f"a\n{TOKEN}"}).result(TOKEN).append(chat.line(TOKEN, ""))
    assert record.texts(chat.session)[:2] == ["use [masked]", "I use [masked]."]
    assert RANDOM[:6].encode() not in record.stored_bytes()


def test_a_forgotten_session_leaves_no_trace_and_stays_away(record):
    talkak = record.talkak
    chat = record.transcript().prompt("qxforgotten plan").call("Bash", command="ls")
    kept = record.transcript().prompt("kept plan").reply("fine", output=3)
    assert record.search("qxforgotten")
    fork = chat.result("qxoutput").reply("done").fork(talkak).prompt("own words")
    node = Fact(ref="n", kind="node", project=record.project.id, at=time.time(), text="qxnode", session=chat.session)
    talkak.call(FactIndex(source="test", facts=[node]))
    assert len(record.texts(fork.session)) == 4

    erasure = talkak.json("forget", chat.session[:13])
    assert (
        erasure["sessions"]
        == talkak.call(ForgottenList(after=erasure["number"] - 1)).erasures[0].sessions
        == [chat.session]
    )
    late_fork = chat.prompt("qxlater").fork(talkak)
    late_fork.path.write_bytes(b"".join(late_fork.path.read_bytes().splitlines(keepends=True)[:-1]))
    talkak.call(FactIndex(source="test", facts=[node]))
    talkak.kill("transcript_scanner")

    stored = record.stored_bytes()
    assert not [word for word in (b"xforgotten", b"xoutput", b"xnode", b"xlater") if word in stored]
    with pytest.raises(NotFound):
        record.entries(chat.session)
    assert record.texts(fork.session) == ["own words"]
    assert [hit.session for hit in record.search("plan")] == [kept.session]
    assert record.ask(UsageGet(project=record.project.id)).totals.output == 3


def test_a_removed_project_is_erased_and_only_new_sessions_come_back(record):
    talkak = record.talkak
    record.transcript(at=time.time() - 60).prompt("qxventure")
    assert record.search("qxventure")
    talkak.call(ProjectRemove(project=record.project.id))
    record.search("", project=None)
    record.transcript(at=time.time() - 30).prompt("qxunread")

    assert talkak.call(Forget(project=record.project.name)).project == record.project.id
    talkak.call(ProjectAdd(folder=str(record.folder)))
    new = record.transcript().prompt("afresh")
    assert [s.session for s in record.ask(SessionList(project=record.project.id)).sessions] == [new.session]
    assert not [word for word in (b"xventure", b"xunread") if word in record.stored_bytes()]
