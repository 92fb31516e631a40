import errno
import os
import random
import shutil
import signal
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talkak.actors.graph_writer.store.graph import Graph, remove_index
from talkak.actors.graph_writer.store.records import NodeRecord
from talkak.proto.errors import Refused, StorageFailed
from talkak.proto.host.stores import damaged_copies
from talkak.proto.messages.actor import Ping
from talkak.proto.messages.graph import Evidence
from tests.support.graph import GRAPH_ACTORS, Work, commit, log_path, logged, nodes, settle
from tests.support.waiting import eventually


def fact(title, **fields):
    stated = {"key": "k", "at": 1, "node_type": "flow", "provenance": "inferred", "evidence": Evidence(source="agent")}
    return NodeRecord(node_id=f"flow-{title}", title=title, **(stated | fields))


def written(folder, *titles):
    graph = Graph(folder, "p")
    with graph.writing():
        for title in titles:
            graph.add(fact(title))
    graph.close()
    return graph


def held(folder):
    graph = Graph(folder, "p")
    found = [node_id.removeprefix("flow-") for (node_id,) in graph.rows("SELECT node_id FROM nodes ORDER BY id")]
    graph.close()
    return found


@settings(max_examples=20)
@given(st.integers(0, 500), st.binary(max_size=8), st.booleans())
def test_a_log_that_is_cut_off_or_garbled_anywhere_is_restored_and_the_damaged_copy_kept(place, junk, cut):
    with tempfile.TemporaryDirectory() as name:
        log = written(Path(name), "a", "b", "c").log.path
        sound = log.read_bytes()
        damaged = sound[:place] + junk + (b"" if cut else sound[place + len(junk) :])
        log.write_bytes(damaged)
        assert held(log.parent) == ["a", "b", "c"]
        assert log.read_bytes() == sound
        assert [copy.read_bytes() for copy in log.parent.glob("*.damaged-*")] == [damaged] * (damaged != sound)


@pytest.mark.parametrize("offset", [0, 4096 * 3])
def test_a_damaged_index_is_set_aside_and_rebuilt(tmp_path, offset):
    with written(tmp_path, "a", "b").index_path.open("r+b") as index:
        index.seek(offset)
        index.write(b"\xff" * 4096)
    assert held(tmp_path) == ["a", "b"]
    assert len(damaged_copies(tmp_path)) == 1


def test_without_an_index_the_whole_lines_of_a_torn_log_are_kept_and_writing_goes_on(tmp_path):
    graph = written(tmp_path, "a", "b")
    remove_index(graph.index_path)
    graph.log.path.write_bytes(graph.log.path.read_bytes()[:-20])
    written(tmp_path, "c")
    remove_index(graph.index_path)
    assert held(tmp_path) == ["a", "c"]


def test_a_log_of_format_1_opens_whole(tmp_path):
    shutil.copy(Path(__file__).with_name("format_1.jsonl"), tmp_path / "p.jsonl")
    graph = Graph(tmp_path, "p")
    assert graph.rows("SELECT type, status FROM nodes ORDER BY id") == [("change", "current"), ("issue", "resolved")]
    assert graph.value("SELECT count(*) FROM records") == 5
    assert not list(tmp_path.glob("*.damaged-*"))


def test_a_log_from_a_newer_talkak_is_refused_untouched(tmp_path):
    log = written(tmp_path, "a").log.path
    log.write_bytes(newer := log.read_bytes() + b'{"schema_version":2,"op":"unheard of"}\n')
    with pytest.raises(StorageFailed, match="Upgrade Talkak"):
        Graph(tmp_path, "p")
    assert log.read_bytes() == newer


def test_a_write_that_the_disk_refuses_leaves_nothing_behind(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "full")

    log = written(tmp_path, "a").log.path
    before, graph = log.read_bytes(), Graph(tmp_path, "p")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"), graph.writing():
        patch.setattr(os, "fsync", full)
        graph.add(fact("b"))
    assert log.read_bytes() == before
    with graph.writing():
        assert graph.add(fact("b"))
        assert not graph.add(fact("b"))


@pytest.mark.parametrize("fields", [{"node_type": "change"}, {"provenance": "confirmed"}])
def test_the_validator_holds_whichever_feed_writes(tmp_path, fields):
    graph = Graph(tmp_path, "p")
    with pytest.raises(Refused), graph.writing():
        graph.add(fact("a", **fields))


@pytest.mark.logs("was damaged|changed from outside")
def test_every_commit_and_fact_is_stored_once_through_kills_and_a_cut_log(instance):
    talkak, chance = instance.up(*GRAPH_ACTORS), random.Random(1)
    project = talkak.project(git=True)
    work = Work(talkak, project.folders[0]).prompt("Go")
    for number in range(24):
        commit(talkak, project.folders[0], f"commit {number}")
        work.file(node_type="flow", title=f"fact {number}")
        if number % 6 == 5:
            victim = eventually(lambda: talkak.call(Ping(), to=chance.choice(GRAPH_ACTORS[1:])))
            os.kill(victim.pid, signal.SIGKILL)
    eventually(lambda: len(nodes(talkak, project)) == 49)
    os.truncate(log_path(talkak, project), log_path(talkak, project).stat().st_size // 2)
    commit(talkak, project.folders[0], "after the cut")
    eventually(lambda: len(nodes(talkak, project)) == 50)
    eventually(lambda: settle(talkak) is None)
    stored = Counter(record["title"] for record in logged(talkak, project) if record["op"] == "node")
    assert len(stored) == 50 and set(stored.values()) == {1}
