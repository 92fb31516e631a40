from pathlib import Path

import pytest

from talkak.proto.messages.tasks import TaskNew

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
