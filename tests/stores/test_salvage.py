"""Repairs of single files, with no transcript to read again: one page of each kind in each table and index."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.runtime.database import open_database
from talkak.actors.runtime.upkeep import repair_databases, upkeep_of
from talkak.proto.errors import StorageFailed
from talkak.proto.host.repairs import read_report
from talkak.proto.host.stores import damaged_copies, find_damage
from tests.support.instance import Instance
from tests.support.stores import PAGE, Agent, damage, pages
from tests.support.transcripts import Transcript

STORES = {
    "record.sqlite": "transcript_scanner",
    "erased.sqlite": "transcript_scanner",
    "hooks.sqlite": "hook_tailer",
    "inbox.sqlite": "gatekeeper",
    "receipts.sqlite": "gatekeeper",
    "summaries.sqlite": "summary_runner",
    "*.sqlite": "graph_writer",
}
# A repair moves cursors back in these, and makes the index anew.
REWRITTEN = ("settings", "files", "marks", "state", "words", "sqlite_sequence")
WITHOUT_ROWID = ("inherited", "skipped")  # whose inner pages hold rows too


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("filled")) as instance:
        project = instance.up().project(git=True)
        agent = Agent(instance, project, instance.pane(project, "cat"))
        for number in range(12):
            agent.turn(f"word{number}")
        agent.hooks.command("cat long", "long output " * 2000)
        for number in range(40):
            chat = Transcript(instance, project.folders[0]).prompt(f"prompt {number} é").edit("a.py", "a", "b")
            chat.reply("long reply " * (1500 if number % 20 == 0 else 10)).append(b"torn\n")
        chat.fork(instance).prompt("in the fork")
        gone = Transcript(instance, project.folders[0])
        for number in range(400):
            gone.prompt(f"gone {number}")
        instance.run("sync")
        instance.run("forget", gone.session)
        agent.turn("last")
        instance.run("sync")
        instance.run("down")
    return instance.home.data


def rows(path):
    with closing(sqlite3.connect(path)) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {
            name: set(database.execute(f"SELECT * FROM {name}")) for name in names if not name.startswith(REWRITTEN)
        }


class Sample:
    def __init__(self, data, pattern, folder):
        self.original = next((data / STORES[pattern]).glob(pattern))
        (self.kind,) = [kind for kind in upkeep_of(STORES[pattern]).databases if kind.pattern == pattern]
        self.pages, self.path = pages(self.original), folder / self.original.name
        self.rows = {name: held for name, held in rows(self.original).items() if name not in self.kind.derived}

    def repaired(self, spoil):
        """The rows after the repair, and the reported losses."""
        for path in self.path.parent.iterdir():
            path.unlink()
        shutil.copy(self.original, self.path)
        spoil(self.path)
        damaged = self.path.read_bytes()
        (kept,) = repair_databases(self.path.parent, [self.kind], thorough=True)
        assert kept.read_bytes() == damaged
        assert find_damage(self.path, thorough=True) is None
        found = {name: held for name, held in rows(self.path).items() if name in self.rows}
        return found, {loss.table: loss.lost for loss in read_report(kept).losses}


@pytest.mark.parametrize("pattern", STORES)
def test_a_damaged_page_costs_at_most_its_own_rows_and_the_loss_is_reported(data, tmp_path, pattern):
    sample, noise = Sample(data, pattern, tmp_path), random.Random(1)
    one_of_each = {(tree, kind): (number, cells) for tree, number, kind, cells in sample.pages}
    assert any(kind == "internal" and tree in sample.rows for tree, kind in one_of_each)
    for case, ((tree, kind), (number, cells)) in enumerate(one_of_each.items()):
        fill = noise.randbytes(PAGE) if case % 3 == 2 else bytes(PAGE)
        found, reported = sample.repaired(lambda path: damage(path, number, fill))  # noqa: B023
        missing = {name: len(held) - len(found[name] - {(0,)}) for name, held in sample.rows.items()}
        if tree in sample.rows:
            most = {"leaf": cells, "overflow": 1, "internal": cells if tree in WITHOUT_ROWID else 0}[kind]
            assert missing[tree] <= most, (tree, kind)
            if missing[tree] and tree != "sessions":  # which are made again from their indexes
                assert reported[tree] in (missing[tree], None), (tree, kind)
        if pattern == "record.sqlite" and tree in ("sessions", "entries", "facts", "inherited"):
            # The rows that hang on theirs change too.
            prompts = [{row for row in held["entries"] if row[6] == "prompt"} for held in (found, sample.rows)]
            assert tree == "entries" or prompts[0] == prompts[1]
            assert {row[1:3] for row in found["sessions"] if row[3]} == {
                r[1:3] for r in sample.rows["sessions"] if r[3]
            }
        else:
            assert found | {tree: None} == sample.rows | {tree: None}, (tree, kind)
            assert reported.keys() <= {tree}, (tree, kind)


@pytest.mark.parametrize("pattern", STORES)
@pytest.mark.parametrize("vacuumed", [False, True])
def test_no_row_depends_on_the_first_page(data, tmp_path, pattern, vacuumed):
    sample = Sample(data, pattern, tmp_path)

    def spoil(path):
        with closing(sqlite3.connect(path)) as database:
            database.execute("VACUUM" if vacuumed else "SELECT 1")
        damage(path, 1)

    assert sample.repaired(spoil) == (sample.rows, {})


@pytest.mark.parametrize("garbage", [b"\xff" * 20, bytes(20)])
def test_a_text_that_is_overwritten_inside_a_sound_page_is_found(data, tmp_path, garbage):
    sample = Sample(data, "inbox.sqlite", tmp_path)
    spoiled = sample.original.read_bytes().replace(b"--force origin word3", garbage)
    assert sample.repaired(lambda path: path.write_bytes(spoiled))[1] == {"decisions": 1}


def test_a_garbled_format_version_is_not_taken_for_a_newer_one(data, tmp_path):
    sample = Sample(data, "inbox.sqlite", tmp_path)
    header = sample.original.read_bytes()[:60] + b"junk"
    assert sample.repaired(lambda path: damage(path, 1, header)) == (sample.rows, {})


def test_a_file_that_is_cut_off_gives_the_rows_before_the_cut(data, tmp_path):
    sample = Sample(data, "hooks.sqlite", tmp_path)
    last = max(number for tree, number, kind, _ in sample.pages if (tree, kind) == ("activity", "leaf"))
    found, reported = sample.repaired(lambda path: path.write_bytes(path.read_bytes()[: last * PAGE - 100]))
    assert set() < found["activity"] < sample.rows["activity"]
    assert "activity" in reported


def test_an_emptied_file_is_not_taken_for_a_new_one(data, tmp_path):
    assert Sample(data, "inbox.sqlite", tmp_path).repaired(lambda path: path.write_bytes(b""))[1]["decisions"] is None


def test_rows_that_are_only_in_the_write_ahead_log_are_saved_but_not_uncommitted_ones(data, tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "work").mkdir()
    sample = Sample(data, "erased.sqlite", tmp_path / "work")
    live = Path(shutil.copy(sample.original, tmp_path / "open"))
    with closing(open_database(live, sample.kind.migrations)) as database:
        database.executescript("INSERT INTO erased VALUES (7); PRAGMA cache_size = 1; BEGIN")
        database.executemany("INSERT INTO erased VALUES (?)", [(key,) for key in range(10, 20_000)])
        found, _ = sample.repaired(lambda path: (damage(path, 1), shutil.copy(f"{live}-wal", f"{path}-wal")))
    assert found["erased"] == sample.rows["erased"] | {(7,)}


def test_a_repair_that_is_cut_short_is_finished_by_the_next(data, tmp_path, monkeypatch):
    sample, rename = Sample(data, "inbox.sqlite", tmp_path), Path.rename

    def stop_before_the_last(source, target):
        if target == sample.path:
            raise KeyboardInterrupt
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", stop_before_the_last)
        sample.repaired(lambda path: damage(path, 1))
    repair_databases(tmp_path, [sample.kind])
    assert rows(sample.path) == sample.rows
    assert len(damaged_copies(tmp_path)) == 1


def test_a_damaged_store_of_a_newer_format_is_left_alone(data, tmp_path):
    sample = Sample(data, "inbox.sqlite", tmp_path)

    def spoil(path):
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
        damage(path, 2)

    with pytest.raises(StorageFailed, match="Upgrade"):
        sample.repaired(spoil)
    assert not damaged_copies(tmp_path)


def test_a_graph_whose_log_and_index_are_both_damaged_keeps_what_either_holds(data, tmp_path):
    sample = Sample(data, "*.sqlite", tmp_path)
    log = sample.original.with_suffix(".jsonl").read_bytes()
    first_leaf = next(number for tree, number, kind, _ in sample.pages if (tree, kind) == ("records", "leaf"))
    _, reported = sample.repaired(lambda path: damage(path, first_leaf))
    assert reported["records"]
    sample.path.with_suffix(".jsonl").write_bytes(log[: len(log) // 2])
    with closing(Graph(tmp_path, sample.path.stem)) as graph:
        assert graph.log.path.read_bytes() == log
        assert graph.value("SELECT count(*) FROM nodes") == len(rows(sample.original)["nodes"])


def test_stores_with_no_source_wait_for_the_disk(tmp_path):
    with closing(open_database(tmp_path / "a.sqlite", [])) as database:
        assert database.execute("SELECT * FROM pragma_synchronous").fetchall() == [(2,)]
        assert database.execute("PRAGMA fullfsync").fetchall() == [(1,)]
