"""A merge is held at a step by a hook or a filter, and then something is killed."""

import os
import signal

import psutil
import pytest

from talkak.proto.messages.actor import Ping
from tests.support.children import spawn
from tests.support.waiting import eventually

OLD = {"a.txt": "old\n", "gone/b.txt": "old\n", "m.slow": "old\n", "z.txt": "old\n", "swap": "a file\n"}
CHANGE = """
rm -r gone swap; mkdir -p added/deep swap; ln -s a.txt link
for file in a.txt added/deep/c.txt m.slow swap/d.txt z.txt; do echo new > $file; done
"""


class HeldMerge:
    def __init__(self, repo, step):
        self.repo, self.held, self.go = repo, repo.root / ".git/held", repo.root / ".git/go"
        repo.commit(repo.root, OLD | {".gitattributes": "*.slow filter=slow\n"})
        _, self.folder = repo.task("work")
        repo.commit(repo.root, {"meanwhile.txt": "x\n"})
        repo.sh(CHANGE, self.folder)
        repo.sh("echo staged > README.md; git add README.md; echo unstaged > poem.txt")
        hold = f"[ -e {self.held} ] || {{ echo $$ > {self.held}; until [ -e {self.go} ]; do sleep 0.02; done; }}"
        if step == "files":
            repo.git("config", "filter.slow.smudge", repo.hook("slow", f"{hold}; cat", ".git"))
        elif step == "ref":
            repo.hook("reference-transaction", f'if [ $1 = prepared ] && grep -q " refs/heads/main"; then {hold}; fi')
        else:
            repo.hook(step, hold)
        self.before = self.state()
        self.command = spawn(
            [repo.talkak.command, "task", "merge", "work"], env=repo.talkak.env, stdout=-1, stderr=-2, text=True
        )
        eventually(lambda: self.held.exists() and self.held.read_text())

    def state(self):
        files = self.repo.sh(
            "find . -name .git -prune -o -print | sort; find .git -name '*.lock' -o -name talkak-merge"
        )
        return self.repo.state(), self.repo.state(self.folder), files

    def kill_git(self):
        parents = psutil.Process(int(self.held.read_text())).parents()
        next(parent for parent in parents if parent.name() == "git").kill()

    def await_end(self):
        self.go.touch()
        eventually(lambda: not list(self.repo.root.glob(".git/worktrees/*/talkak-merge")))
        return self.command.communicate()[0]

    def assert_merged(self):
        assert self.repo.git("status", "--porcelain") == "M  README.md\n M poem.txt"
        assert self.repo.git("status", "--porcelain", at=self.folder) == ""
        assert self.repo.git("rev-parse", "main^2") == self.repo.git("rev-parse", "work")
        assert (self.repo.root / "z.txt").read_text() == "new\n"


@pytest.mark.parametrize("step", ["pre-commit", "post-commit", "pre-merge-commit", "files", "ref"])
def test_a_killed_git_leaves_no_trace(repo, step):
    merge = HeldMerge(repo, step)
    merge.kill_git()
    assert "Nothing was merged" in merge.await_end()
    assert merge.state() == merge.before
    repo.merge()
    merge.assert_merged()


def test_a_git_that_is_killed_after_the_base_has_moved_has_merged(repo):
    merge = HeldMerge(repo, "post-merge")
    merge.kill_git()
    assert "Merged work into main" in merge.await_end()
    merge.assert_merged()


def test_a_slow_merge_holds_up_no_other_repo(talkak, repo):
    merge, other = HeldMerge(repo, "files"), type(repo)(talkak)
    (other.task("quick")[1] / "a.txt").write_text("a\n")
    assert other.merge("quick").commit
    assert "Merged work into main" in merge.await_end()
    merge.assert_merged()


@pytest.mark.parametrize("step", ["pre-commit", "files"])
def test_after_the_actor_is_killed_a_merge_is_finished_or_undone(own_repo, step):
    merge = HeldMerge(own_repo, step)
    own_repo.talkak.kill("tasks")
    merge.await_end()
    if step == "pre-commit":
        assert merge.state() == merge.before
        own_repo.merge()
    merge.assert_merged()


def test_after_everything_is_killed_the_next_start_undoes_the_merge_but_not_the_users_edits(own_repo):
    talkak, merge = own_repo.talkak, HeldMerge(own_repo, "files")
    actor = psutil.Process(talkak.call(Ping(), to="tasks").pid)
    for pid in (actor.ppid(), actor.pid):
        os.kill(pid, signal.SIGKILL)
    merge.kill_git()
    assert (own_repo.root / ".git/index.lock").exists()
    (own_repo.root / "a.txt").write_text("edited since\n")
    (own_repo.root / "added/deep/c.txt").write_text("ne")  # as if git had been killed while it wrote this
    talkak.run("up")
    merge.await_end()
    assert (own_repo.root / "a.txt").read_text() == "edited since\n"
    own_repo.git("checkout", "a.txt")
    assert merge.state() == merge.before


def test_a_filter_that_fails_halfway_leaves_no_trace(repo):
    repo.commit(repo.root, {"a.txt": "old\n", ".gitattributes": "*.big filter=big\n"})
    _, folder = repo.task("work")
    repo.sh("git config filter.big.clean cat; git config filter.big.smudge false; git config filter.big.required true")
    repo.sh("echo new > a.txt; echo new > z.big", folder)
    assert "smudge filter big failed" in repo.refusal(folder)
