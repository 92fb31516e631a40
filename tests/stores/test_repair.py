"""Repair as a user meets it: `doctor --repair`, an actor's start, and `backup`."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from talkak.actors.runtime.runner import CHECKED_AT_START_BYTES
from tests.support.stores import damage, damage_first_leaf, pages
from tests.support.transcripts import Transcript, caught_up


def findings(instance, *options):
    found = json.loads(instance.run("doctor", "--json", *options, check=False).stdout)["findings"]
    return [f"{finding['level']} {finding['subject']}: {finding['detail']}" for finding in found]


def prompts(instance):
    caught_up(instance)
    return sorted(hit["snippet"] for hit in instance.json("search", "needle", "--limit", 500))


@pytest.mark.logs("(?i:damaged)")
def test_the_record_is_salvaged_and_read_again_and_no_loss_is_called_ok(instance):
    project = instance.up("transcript_scanner").project()
    chats = [Transcript(instance, project.folders[0]).prompt(f"needle {number}") for number in range(200)]
    everything, record = prompts(instance), instance.home.store("transcript_scanner") / "record.sqlite"
    assert len(everything) == 200
    transcripts = chats[0].path.parent
    shutil.move(transcripts, instance.root / "away")

    instance.run("restart", "transcript_scanner")
    damage_first_leaf(record, "words_data")
    assert "damaged stores: transcript_scanner/record.sqlite" in instance.fails("backup", instance.root / "bad.tar")
    told = findings(instance, "--repair")
    assert any("no row was lost" in line for line in told)
    assert "ok record: Sessions: 200. Entries: 200." in told
    assert prompts(instance) == everything

    instance.run("down")
    damage_first_leaf(record, "entries")
    instance.up("transcript_scanner")
    lost = 200 - len(prompts(instance))
    told = findings(instance)
    assert 0 < lost < 100
    assert any(f"entries: {200 - lost} saved, {lost} lost" in line for line in told)
    assert not [line for line in told if line.startswith(("ok record", "ok transcript_scanner/record"))]
    shutil.move(instance.root / "away", transcripts)
    assert prompts(instance) == everything

    assert "was damaged" in instance.run("restore", instance.root / "bad.tar").stdout
    assert prompts(instance) == everything


@pytest.mark.logs("(?i:damaged)")
def test_a_large_record_whose_damage_stops_the_start_is_repaired(instance):
    project = instance.up("transcript_scanner").project()
    chat = Transcript(instance, project.folders[0]).prompt("needle")
    assert prompts(instance) == ["needle"]
    instance.run("down")
    chat.path.unlink()
    record = instance.home.store("transcript_scanner") / "record.sqlite"
    with closing(sqlite3.connect(record)) as database:
        database.executescript(f"CREATE TABLE room AS SELECT zeroblob({CHECKED_AT_START_BYTES}); DROP TABLE room")
    pages(record)
    damage(record, 1)
    assert prompts(instance.up("transcript_scanner")) == ["needle"]


def test_lines_that_an_earlier_version_skipped_are_read_in_their_place(instance):
    project = instance.up("transcript_scanner").project()
    chat = Transcript(instance, project.folders[0])
    instant = {"timestamp": "2026-03-01T10:00:00Z"}
    lines = [chat.line("user", word, **instant) for word in ("one", "two", "three", "four")]
    lines.append(chat.line("user", "five", timestamp="2026-03-01T10:00:00.004Z"))
    chat.append(b"".join(lines).replace(lines[1], lines[1].replace(b'"type": "user"', b'"type": "resu"')))
    caught_up(instance)
    assert any("Skipped 1 line" in line for line in findings(instance))
    instance.run("down")

    # As if the parser had learnt the type: the line is readable now, and the file looks untouched.
    stamp = chat.path.stat()
    chat.path.write_bytes(b"".join(lines))
    os.utime(chat.path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    with closing(sqlite3.connect(instance.home.store("transcript_scanner") / "record.sqlite")) as database:
        database.executescript("DELETE FROM settings WHERE name = 'read by'")  # which the first release did not write
    caught_up(instance.up("transcript_scanner"))
    texts = [entry["text"] for entry in instance.json("show", chat.session)["entries"]]
    assert texts == ["one", "two", "three", "four", "five"]
    assert not any("Skipped" in line for line in findings(instance))
