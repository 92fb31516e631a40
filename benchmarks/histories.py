"""Synthetic histories, and records imported from them, made once and kept in the cache for every benchmark."""

import fcntl
import json
import shutil
import zlib
from pathlib import Path
from typing import NamedTuple

from talkak.actors.transcript_scanner.store.schema import SCHEMA
from talkak.proto.messages.workspace import ProjectAdd
from tests.support.make_history import write_history
from tests.support.programs import CACHE
from tests.support.transcripts import caught_up

PROJECTS = ("shop", "billing", "mobile", "website")


class History(NamedTuple):
    root: Path
    answers: dict

    @property
    def claude_dir(self):
        return self.root / "claude"

    @property
    def folders(self):
        return [self.root / "work" / name for name in PROJECTS]


def history(megabytes, seed=1):
    root = (CACHE / "histories" / f"{megabytes}-{seed}").resolve()
    root.mkdir(parents=True, exist_ok=True)
    made, answers = History(root, {}), root / "answers.json"
    with (root / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not answers.exists():
            shutil.rmtree(made.claude_dir, ignore_errors=True)
            for folder in made.folders:
                folder.mkdir(parents=True, exist_ok=True)
            answers.write_text(json.dumps(write_history(made.claude_dir, [*map(str, made.folders)], megabytes, seed)))
    return History(root, json.loads(answers.read_text()))


def grant(instance, made):
    """Start the import of a history. The instance must have been started after `point_at`."""
    return [instance.call(ProjectAdd(folder=str(folder))) for folder in made.folders]


def point_at(instance, made):
    instance.env["CLAUDE_CONFIG_DIR"] = str(made.claude_dir)


def keep_record(instance, made):
    """Put a stopped instance's record in the cache."""
    shutil.copytree(instance.home.store("transcript_scanner"), _kept(made).with_suffix(".part"), dirs_exist_ok=True)
    shutil.rmtree(_kept(made), ignore_errors=True)
    _kept(made).with_suffix(".part").rename(_kept(made))


def up_with_record(instance, megabytes, *actors):
    """Start `instance` with a history's record in it, imported only if none is cached. Returns its projects."""
    made = history(megabytes)
    point_at(instance, made)
    if not _kept(made).exists():
        grant(instance.up("transcript_scanner"), made)
        caught_up(instance)
        instance.run("down")
        keep_record(instance, made)
    else:
        shutil.copytree(_kept(made), instance.home.store("transcript_scanner"))
    projects = grant(instance.up(*actors), made)
    caught_up(instance)
    return projects


def _kept(made):
    return made.root / f"record-{zlib.crc32(SCHEMA.encode()):08x}"
