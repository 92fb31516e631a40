"""Text that earlier rules left in clear is masked by today's, in every store."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.stores import Agent, holding
from tests.support.transcripts import Transcript
from tests.support.waiting import eventually

# Of one length, so that the first can be stored and then turned into the second, as if no rule had known it.
HARMLESS, SECRET = "COMMENTS=qxcanary9", "PASSWORD=qxcanary9"


def as_stored_by_other_rules(home):
    for path in home.data.glob("*/*.sqlite"):
        with closing(sqlite3.connect(path)) as database:
            database.executescript("PRAGMA application_id = 0; PRAGMA wal_checkpoint(TRUNCATE)")


def until_masked(instance):
    eventually(lambda: "masked again" not in instance.run("doctor", check=False).stdout)


def test_a_secret_that_was_stored_in_clear_is_in_no_file_afterwards(instance):
    home, project = instance.home, instance.up().project(git=True)
    agent = Agent(instance, project, instance.pane(project, "cat", name=HARMLESS)).turn(HARMLESS)
    instance.run("sync")
    instance.run("down")
    agent.transcript.path.unlink()
    as_stored_by_other_rules(home)
    stores = holding(home.data, "qxcanary9")
    assert len(stores) >= 8, stores
    for name in stores:
        (home.data / name).write_bytes((home.data / name).read_bytes().replace(HARMLESS.encode(), SECRET.encode()))
    for index in home.store("graph_writer").glob("*.sqlite"):
        index.unlink()  # its checksum of the log is out of date

    instance.up().run("sync")
    until_masked(instance)
    assert holding(home.data, "qxcanary9") == []
    assert instance.json("search", "qxcanary9") == []
    assert "please PASSWORD=[masked]" in [entry["text"] for entry in instance.json("show", agent.session)["entries"]]
    assert {hit["kind"] for hit in instance.json("search", "masked")} >= {"prompt", "command", "decision"}
    assert instance.json("inbox", "--history")[0]["item"]["detail"] == "git push --force origin PASSWORD=[masked]"
    assert not list(home.data.rglob("*.damaged-*"))


def test_a_command_that_an_earlier_rule_cut_is_read_again_from_its_transcript(instance):
    project = instance.up("transcript_scanner").project()
    line = 'grep -v "API_KEY=" app.py > e; rm -rf src; echo "done"'
    transcript = Transcript(instance, project.folders[0]).prompt("Go").command(line)
    instance.run("sync")
    instance.run("down")
    with closing(sqlite3.connect(instance.home.store("transcript_scanner") / "record.sqlite")) as record, record:
        record.execute("UPDATE entries SET text = ? WHERE kind = 'command'", ['grep -v "API_KEY="[masked]"done"'])
    as_stored_by_other_rules(instance.home)
    instance.up("transcript_scanner")
    eventually(lambda: instance.json("show", transcript.session)["entries"][-1]["text"] == line)


@pytest.mark.parametrize("late", ["record", "graph"])
def test_the_graphs_notes_on_commands_hold_no_secret(instance, late):
    """The graph may read the record before that is masked again, or may have read it under earlier rules."""
    actors = ("transcript_scanner", "graph_writer")
    project = instance.up(*actors).project(git=True)
    transcript = Transcript(instance, project.folders[0]).prompt("Go")
    transcript.command(f"pytest -k {HARMLESS}", "1 passed in 0.1s").command(f"git commit -qm {HARMLESS}", "")
    instance.run("sync", check=False)
    instance.run("down")
    graphs = instance.home.store("graph_writer")
    index = graphs / f"{project.id}.sqlite"
    if late == "record":
        with closing(sqlite3.connect(instance.home.store("transcript_scanner") / "record.sqlite")) as record, record:
            record.execute("UPDATE entries SET text = replace(text, ?, ?)", [HARMLESS, SECRET])
        for path in graphs.glob(f"{project.id}.*"):
            path.unlink()
    else:
        with closing(sqlite3.connect(index)) as database, database:
            assert database.execute("UPDATE passes SET part = replace(part, ?, ?)", [HARMLESS, SECRET]).rowcount
            database.execute("PRAGMA application_id = 0")
    instance.up(*actors).run("sync", check=False)
    until_masked(instance)
    with closing(sqlite3.connect(index)) as database:
        assert database.execute("SELECT part FROM passes").fetchall() == [("-k PASSWORD=[masked]",)]
    assert holding(graphs, SECRET) == []
