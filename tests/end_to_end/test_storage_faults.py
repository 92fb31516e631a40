import json
import shlex
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.transcripts import Transcript
from tests.support.waiting import eventually


class SmallDisk:
    """A real file system of 24 MB for the data folder, in a mount namespace that the `talkak` command enters."""

    def __init__(self, instance, holder):
        self._enter = ["nsenter", "--target", str(holder.pid), "--user", "--mount", "--preserve-credentials"]
        self._data = instance.home.data
        self.filler = Path(f"/proc/{holder.pid}/root{self._data}/filler")
        instance.home.prepare()
        subprocess.run([*self._enter, "mount", "-t", "tmpfs", "-o", "size=24m", "none", self._data], check=True)
        wrapper = instance.root / "talkak-inside"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([*self._enter, instance.command])} "$@"\n')
        wrapper.chmod(0o755)
        instance.command = str(wrapper)

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            self.filler.write_bytes(bytes(25 * 2**20))

    def remount(self, mode):
        subprocess.run([*self._enter, "mount", "-o", f"remount,bind,{mode}", self._data], check=True)


@pytest.fixture
def disk(instance):
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "this test needs user namespaces"
        yield SmallDisk(instance, holder)


def problems(instance):
    return {
        actor["name"]: actor["problem"] for actor in instance.json("status")["actors"] if actor["state"] != "running"
    }


def contents(instance, project):
    instance.run("sync")
    prompts = sorted(hit["snippet"] for hit in instance.json("search", "needle") if hit["kind"] == "prompt")
    return prompts, sorted(node["title"] for node in instance.json("graph", "list", "--project", project.id))


@pytest.mark.logs("Cannot write|cannot save|cannot start|will be retried")
def test_a_full_disk_and_a_read_only_folder_say_so_and_heal(instance, disk):
    project = instance.up().project(git=True)
    transcript = Transcript(instance, project.folders[0]).prompt("needle one")
    assert contents(instance, project) == (["needle one"], ["Start"])

    disk.fill()
    assert "the disk is full" in instance.fails("project", "rename", project.id, "lost")
    transcript.prompt("needle two").reply("long " * 100_000)
    instance.git(project.folders[0], "commit", "--allow-empty", "-m", "While full", "-m", "long " * 10_000)
    eventually(lambda: "full" in (problems(instance).get("transcript_scanner") or ""), lambda: problems(instance))
    disk.filler.unlink()
    eventually(lambda: not problems(instance), lambda: problems(instance))
    expected = ["needle one", "needle two"], ["Start", "While full"]
    assert contents(instance, project) == expected

    instance.run("down")
    disk.remount("ro")
    assert "not writable" in instance.fails("up")
    assert "not writable" in instance.run("doctor", check=False).stdout
    disk.remount("rw")
    eventually(lambda: not problems(instance), lambda: problems(instance))
    assert contents(instance, project) == expected
    assert instance.json("project", "list")[0]["name"] == project.name


@pytest.mark.logs("(?i:damaged)")
def test_damage_is_found_and_repaired_and_a_backup_is_restored(instance):
    project = instance.up().project(git=True)
    gone = Transcript(instance, project.folders[0]).prompt("needle gone")
    Transcript(instance, project.folders[0]).prompt("needle kept")
    everything = contents(instance, project)
    directive = instance.home.config / "directive.md"
    directive.write_text("Be brief.")
    backup = instance.root / "backup.tar"
    instance.run("backup", backup)
    assert backup.stat().st_mode & 0o777 == 0o600
    assert "exists" in instance.fails("backup", backup)
    gone.path.unlink()
    directive.unlink()

    instance.run("down")
    for database in instance.home.data.rglob("*.sqlite"):
        with closing(sqlite3.connect(database)) as opened:
            opened.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with database.open("r+b") as file:
            file.seek(-4096, 2)
            file.write(b"\xff" * 4096)
    findings = json.loads(instance.run("doctor", "--json", check=False).stdout)["findings"]
    damaged = [finding for finding in findings if finding["level"] == "error"]
    assert damaged and all("--repair" in finding["remedy"] for finding in damaged)
    assert len(instance.json("doctor", "--repair")["set_aside"]) == len(damaged)
    assert contents(instance.up(), project) == everything

    cut = instance.root / "cut.tar"
    with tarfile.open(backup) as archive:
        cut.write_bytes(backup.read_bytes()[: archive.getmembers()[-2].offset])
    assert "not a whole Talkak backup" in instance.fails("restore", cut)
    with tarfile.open(cut, "w") as archive:
        archive.addfile(tarfile.TarInfo("../escaped"))
    assert "Nothing was changed" in instance.fails("restore", cut)
    assert not list(instance.root.rglob("escaped"))
    pane = instance.pane(project, "cat")
    gate = instance.home.store("gatekeeper") / "hook"
    guarding = gate.stat().st_ino
    instance.run("restore", backup)
    assert gate.stat().st_ino == guarding  # never away, or a risky command could slip through meanwhile
    assert contents(instance, project) == everything
    assert directive.read_text() == "Be brief."
    eventually(lambda: [listed["id"] for listed in instance.json("pane", "list")] == [pane])
