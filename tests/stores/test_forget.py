"""What `forget` erases is in no file under TALKAK_HOME, and stays away."""

import json
import os
import pty
import sqlite3
import subprocess
from contextlib import closing

import pytest

from talkak.proto.host.supervision import Supervisor
from talkak.proto.messages.inbox import InboxDeny
from tests.support.hooks import wait_for_items
from tests.support.stores import Agent, damage, holding, pages
from tests.support.transcripts import Transcript, caught_up
from tests.support.waiting import eventually

STORES = {"record.sqlite", "hooks.sqlite", "inbox.sqlite", "receipts.sqlite", "summaries.sqlite", ".jsonl"}


@pytest.mark.logs("was damaged")
def test_a_session_is_erased_in_every_store_and_copy_and_nothing_brings_it_back(instance):
    home, project = instance.home, instance.up().project(git=True)
    gone, kept = (Agent(instance, project, instance.pane(project, "cat")) for _ in range(2))
    gone.turn("qxcanary")
    kept.turn("qxinnocent")
    instance.run("sync")
    instance.run("backup", backup := instance.root / "backup.tar")
    instance.run("restore", backup)
    instance.run("down")
    for database in home.data.glob("*/*.sqlite"):
        pages(database)
        damage(database, 1)
    (log,) = home.store("graph_writer").glob("*.jsonl")
    log.write_bytes(log.read_bytes() + b'{"title": "qxcanary, torn')
    with home.log("hook_tailer").open("a") as file:
        file.write("2026-03-01 10:00:00,000 WARNING The notify command failed: qxcanary\nqxcanary\n")
    instance.up().run("sync")
    copies = [name for name in holding(home.root, "qxinnocent") if "damaged" in name or "before-restore" in name]
    assert all(sum(store in name for name in copies) >= 2 for store in STORES), copies
    waiting = gone.wait_with("git push --force origin qxcanary")
    (item,) = wait_for_items(instance)
    (home.store("hook_tailer") / "spool" / "1-1").write_text(
        f'p\n{{"session_id": "{gone.session}", "prompt": "qxcanary'
    )

    assert instance.run("forget", gone.session).stdout.startswith("Erased")
    assert holding(home.root, "qxcanary") == []
    assert {name.removesuffix("-wal") for name in copies} <= set(holding(home.root, "qxinnocent"))

    instance.call(InboxDeny(id=item.id))
    assert waiting.output()["permissionDecision"] == "deny"
    gone.turn("qxlater")
    fork = gone.transcript.fork(instance).prompt("own words")
    instance.run("sync")
    fork.append(json.dumps({"type": "ai-title", "aiTitle": "About qxcanary"}).encode() + b"\n")
    instance.run("sync")
    assert holding(home.root, "qxcanary") + holding(home.root, "qxlater") == []
    assert [entry["text"] for entry in instance.json("show", fork.session)["entries"]] == ["own words"]

    instance.run("down")
    gone.transcript.path.unlink()
    instance.run("restore", backup)
    assert holding(home.root, "qxcanary") == []
    instance.up().run("sync")
    assert holding(home.root, "qxcanary") + holding(home.root, "qxlater") == []
    assert {hit["kind"] for hit in instance.json("search", "qxinnocent")} >= {"prompt", "decision", "node"}


def test_with_an_actor_down_it_says_what_is_left_and_a_project_is_erased_once_that_is_back(instance):
    home, project, other = instance.home, instance.up().project(git=True), instance.project()
    agent = Agent(instance, project, instance.pane(project, "cat")).turn("qxcanary")
    Agent(instance, other, instance.pane(other, "cat")).turn("qxinnocent")
    instance.run("sync")
    instance.run("backup", backup := instance.root / "backup.tar")
    Supervisor(home).stop_program("gatekeeper")
    waiting = agent.wait_with("git push --force origin qxcanary")
    eventually(lambda: holding(home.store("gatekeeper") / "missed", "qxcanary"))
    waiting.process.kill()

    failure = instance.fails("forget", "--project", project.name)
    assert "Not erased yet: decisions and receipts (gatekeeper is not running" in failure
    assert {name.split("/")[1] for name in holding(home.root, "qxcanary")} == {"gatekeeper"}
    instance.up()
    eventually(lambda: not holding(home.root, "qxcanary"), lambda: holding(home.root, "qxcanary"))
    instance.run("restore", backup)
    instance.run("sync")
    assert holding(home.root, "qxcanary") == []
    assert instance.json("search", "qxinnocent")


def test_a_fork_that_is_read_before_the_later_turns_of_its_original_loses_them(talkak):
    project = talkak.project()
    chat = Transcript(talkak, project.folders[0]).prompt("qxfirst")
    talkak.run("forget", chat.session)
    hidden = Transcript(talkak, project.folders[0], session=chat.session)
    hidden.path = chat.path.rename(talkak.root / "hidden")
    fork = hidden.prompt("qxsecond").fork(talkak).prompt("own words")
    talkak.run("sync")
    assert holding(talkak.home.store("graph_writer"), "qxsecond")
    hidden.path.rename(chat.path)
    caught_up(talkak)
    assert [entry["text"] for entry in talkak.json("show", fork.session)["entries"]] == ["own words"]
    eventually(lambda: not holding(talkak.home.root, "qxsecond"), lambda: holding(talkak.home.root, "qxsecond"))


def test_what_other_actors_took_for_a_fork_s_own_is_erased_with_the_original(talkak):
    chat = Transcript(talkak, talkak.project().folders[0])
    path, chat.path = chat.path, talkak.root / "unread"
    chat.prompt("qxshared").reply('<dk-node>{"node_type": "issue", "title": "Chose qxshared", "body": "why"}</dk-node>')
    fork = chat.fork(talkak).prompt("qxown")
    talkak.run("sync")
    assert {hit["kind"] for hit in talkak.json("search", "qxshared")} == {"prompt", "reply", "node"}
    chat.path.rename(path)
    talkak.run("sync")
    talkak.run("forget", chat.session)
    assert holding(talkak.home.root, "qxshared") == []
    assert holding(talkak.home.store("graph_writer"), "qxown")
    assert [entry["text"] for entry in talkak.json("show", fork.session)["entries"]] == ["qxown"]


def test_forgetting_a_fork_spares_its_original(talkak):
    chat = Transcript(talkak, talkak.project().folders[0]).prompt("shared")
    caught_up(talkak)
    fork = chat.fork(talkak).prompt("qxfork")
    assert f"shares with {chat.session} stays" in talkak.run("forget", fork.session).stdout
    fork.prompt("qxfork again")
    caught_up(talkak)
    assert [entry["text"] for entry in talkak.json("show", chat.session)["entries"]] == ["shared"]


@pytest.mark.logs("Another program is reading")
def test_a_reader_that_holds_the_old_pages_is_named_and_the_erasure_waits_for_it(talkak):
    chat = Transcript(talkak, talkak.project().folders[0]).prompt("qxheld")
    caught_up(talkak)
    with closing(sqlite3.connect(talkak.home.store("summary_runner") / "summaries.sqlite")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM cards")
        assert "Another program is reading summaries.sqlite" in talkak.fails("forget", chat.session)
    talkak.run("forget", chat.session)


def test_it_asks_on_a_terminal_and_refuses_an_agent(talkak):
    chat = Transcript(talkak, talkak.project().folders[0]).prompt("my plan")
    caught_up(talkak)

    def forget(answer, *options, **env):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        command = [talkak.command, "forget", chat.session[:13], *options]
        done = subprocess.run(command, env=talkak.env | env, stdin=terminal, capture_output=True, text=True)
        os.close(keyboard)
        os.close(terminal)
        return done.returncode, done.stderr

    code, said = forget(b"\n")
    assert code == 1 and f'session {chat.session} ("my plan", 1 prompt)' in said and "Nothing was erased" in said
    code, said = forget(b"y\n", "--yes", CLAUDECODE="1")
    assert code == 1 and "An agent may not" in said
    assert talkak.json("show", chat.session)["entries"]
    assert forget(b"y\n")[0] == 0
    chat = Transcript(talkak, chat.cwd).prompt("another")
    assert forget(b"", "--yes") == (0, "")
