"""For the fault run: three tasks are merged again and again, one of them with a fault in every other round."""

import itertools
import json
from collections import Counter
from pathlib import Path

from talkak.proto.messages.tasks import TaskNew
from tests.support.waiting import eventually


class MergeRounds:
    def __init__(self, instance):
        self.instance, self.project, self.written = instance, instance.project(git=True), []
        self.root = Path(self.project.folders[0])
        self.passed = self.root / ".git/passed"
        check = f"test ! -e bad && git rev-parse HEAD^{{tree}} >> {self.passed}"
        instance.home.config_file.write_text(f"projects.{self.project.name}.checks.command = {json.dumps(check)}\n")
        new = [TaskNew(project=self.project.id, name=name, command=["cat"]) for name in ("a", "b", "c")]
        self.folders = {request.name: Path(instance.call(request).cwd) for request in new}

    def run(self, stopping):
        for number in itertools.count():
            wanted = dict.fromkeys(self.folders, "merged") | ({"b": "failed"} if number % 2 else {})
            for name, folder in self.folders.items():
                (folder / f"{name}{number}").write_text("work\n")
            bad = self.folders["b"] / "bad"
            bad.touch() if number % 2 else bad.unlink(missing_ok=True)
            squash = "--squash" if number // 2 % 2 else "--no-squash"
            eventually(lambda s=squash, w=wanted: self._merge(s) == w, self._listed, seconds=180)
            self.written += [f"{name}{number}" for name in self.folders]
            if stopping.is_set() and not number % 2:
                return

    def faults(self):
        git = self.instance.git
        added = Counter(git(self.root, "log", "--first-parent", "--format=", "--name-only", "--diff-filter=A").split())
        if added != Counter([*self.written, "README.md"]):
            yield f"main gained {added}, and the tasks wrote {self.written}"
        if unchecked := set(git(self.root, "reflog", "--format=%T", "main").split()[:-1]) - set(
            self.passed.read_text().split()
        ):
            yield f"main was moved to the unchecked trees {unchecked}"
        for folder in (self.root, *self.folders.values()):
            if left := git(folder, "status", "--porcelain"):
                yield f"{folder} is left with {left}"

    def _merge(self, squash):
        self.instance.run("task", "merge", *self.folders, squash, "-p", self.project.id, check=False)
        return {task["name"]: task["state"] for task in self._listed()}

    def _listed(self):
        return json.loads(
            self.instance.run("task", "list", "--json", "-p", self.project.id, check=False).stdout or "[]"
        )
