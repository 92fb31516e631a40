import json
import subprocess
from pathlib import Path

import pytest

from talkak.proto.errors import TalkakError
from talkak.proto.messages.tasks import TaskList, TaskMerge, TaskNew, TaskRemove

POEM = "".join(f"line {number}\n" for number in range(30))


class Repo:
    def __init__(self, talkak):
        self.talkak = talkak
        self.project = talkak.project(git=True)
        self.root = Path(self.project.folders[0])
        self.commit(self.root, {"poem.txt": POEM, ".gitignore": ".env\nbuild/\n"})

    def git(self, *arguments, at=None):
        return self.talkak.git(at or self.root, *arguments)

    def commit(self, folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        self.git("add", "--", *files, at=folder)
        self.git("commit", "-m", "Change", at=folder)

    def task(self, name, *command):
        pane = self.talkak.call(TaskNew(project=self.project.id, name=name, command=list(command or ["cat"])))
        return pane.id, Path(pane.cwd)

    def sh(self, script, at=None):
        """For steps that may fail, as one that ends in a conflict does."""
        options = {"cwd": at or self.root, "env": self.talkak.env, "capture_output": True, "text": True}
        return subprocess.run(["sh", "-c", script], **options).stdout.strip()

    def hook(self, name, script, folder=".git/hooks"):
        file = self.root / folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)
        return file

    def add_submodule(self, path="lib"):
        origin = self.talkak.folder(git=True)
        self.git("-c", "protocol.file.allow=always", "submodule", "add", origin, path)
        self.git("commit", "-m", "Submodule")
        return origin

    def settings(self, **tables):
        """Such as `checks={"command": "make"}`."""
        lines = [
            f"projects.{self.project.name}.{table}.{key} = {json.dumps(value)}\n"
            for table, values in tables.items()
            for key, value in values.items()
        ]
        self.talkak.home.config_file.write_text("".join(lines))

    def listed(self):
        tasks = self.talkak.call(TaskList(project=self.project.id, fresh=True)).tasks
        return {task.name: task for task in tasks}

    def states(self):
        return {name: task.state for name, task in self.listed().items()}

    def add_remote(self):
        bare = self.talkak.folder() / "origin.git"
        self.git("clone", "--bare", self.root, bare)
        self.sh(f"git remote add origin {bare}; git fetch origin; git branch -u origin/main")
        return bare

    def merge(self, name="work"):
        return self.talkak.call(TaskMerge(task=name, project=self.project.id))

    def remove(self, name="work"):
        return self.talkak.call(TaskRemove(task=name, project=self.project.id, close_panes=True))

    def refusal(self, folder, name="work"):
        """Why the merge is refused, once it is sure that the refusal changed nothing."""
        before = self.state(), self.state(folder)
        with pytest.raises(TalkakError) as refused:
            self.merge(name)
        assert (self.state(), self.state(folder)) == before
        return str(refused.value)

    def state(self, at=None):
        """All that a user would notice in a checkout."""
        asked = (
            ["status", "--porcelain"],
            ["diff"],
            ["diff", "--cached"],
            ["stash", "list"],
            ["show-ref"],
            ["worktree", "list"],
        )
        return [self.git(*arguments, at=at) for arguments in asked]


@pytest.fixture
def repo(talkak):
    return Repo(talkak)


@pytest.fixture
def own_repo(instance):
    """In a Talkak of its own, which the test may kill."""
    return Repo(instance.up("pty_bridge", "claude_wrapper", "hook_tailer"))
