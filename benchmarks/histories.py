"""Synthetic histories, and records imported from them, made once and kept in the cache for every benchmark."""

import fcntl
import json
import shutil
from pathlib import Path
from typing import NamedTuple

from tests.support.make_history import write_history
from tests.support.programs import CACHE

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
