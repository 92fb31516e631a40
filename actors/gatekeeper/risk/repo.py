"""Reads one checkout with git. It writes nothing there, and starts no program that the repo's config names."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from functools import cached_property

from talkak.actors.common.git import LIST_SETTINGS, NO_DRIVERS, filters_off, git_command, git_environment
from talkak.actors.gatekeeper.risk.lookup import CannotTell, Changes

MAX_COMPARED_COMMITS = 500
_PATCH = (*NO_DRIVERS, "--no-color", "--no-renames", "--full-index", "-U0")


class Repo:
    def __init__(self, folder: str, deadline: float) -> None:
        self._folder, self._deadline = folder, deadline

    def run(self, *arguments: str, stdin: str = "", may_fail: bool = False, env: dict[str, str] | None = None) -> str:
        try:
            done = subprocess.run(
                git_command(self._folder, *arguments),
                input=os.fsencode(stdin),
                capture_output=True,
                env=git_environment({"GIT_LITERAL_PATHSPECS": "0", **(env or {})}),
                timeout=max(0.0, self._deadline - time.monotonic()),
            )
        except subprocess.TimeoutExpired:
            raise CannotTell("git took too long to tell") from None
        if done.returncode and not (may_fail and done.returncode == 1):
            raise CannotTell(f"git {arguments[0]} failed in {self._folder}")
        return os.fsdecode(done.stdout)

    def fields(self, verb: str, *arguments: str, env: dict[str, str] | None = None) -> list[str]:
        return self.run(verb, "-z", *arguments, env=env).split("\0")[:-1]

    def commit(self, name: str) -> str:
        """Empty if there is no such commit."""
        return self.run("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}", may_fail=True).strip()

    def setting(self, key: str) -> str:
        return self.run("config", "--get", key, may_fail=True).strip()

    def branch(self) -> str:
        return self.run("symbolic-ref", "-q", "HEAD", may_fail=True).strip().removeprefix("refs/heads/")

    def changed(self, paths: Sequence[str], changes: Changes) -> list[str]:
        """A file that is only deleted does not count, as git has its content."""
        untracked = "-uall" if changes == "untracked" else "-uno"
        # A look into a submodule would run the filters of its config.
        asked = ("--porcelain", "--no-renames", "--ignore-submodules=all", untracked, "--", *paths)
        rows = self.fields("status", *asked, env=self._without_filters)
        return [row[3:] for row in rows if row[changes == "unstaged" : 2].strip(" D")]

    def differing(self, commit: str, paths: Sequence[str]) -> list[str]:
        """The paths, from the top of the checkout, whose files are not as in the commit."""
        asked = ("--numstat", *NO_DRIVERS, "--no-renames", "--ignore-submodules=all", commit, "--", *_exact(paths))
        return [row.split("\t", 2)[2] for row in self.fields("diff-index", *asked, env=self._without_filters)]

    def files_between(self, old: str, new: str, *options: str) -> list[str]:
        return self.fields("diff-tree", "-r", "--name-only", "--no-renames", old, new, *options)

    def not_ignored(self, path: str, *, in_repo: bool) -> tuple[set[str], set[str]]:
        """The tracked and the untracked files at or below a path."""
        asked = ("-t", "--cached", "--others", "--exclude-standard", "--", f":(literal){path}")
        if in_repo:
            rows = self.fields("ls-files", *asked)
        else:
            # Checkpoints follow a .gitignore in any folder, and git reads one only for a repo.
            with tempfile.TemporaryDirectory(prefix="talkak-risk-") as empty:
                self.run("init", "-q", "--bare", "--template=", empty)
                rows = self.fields("ls-files", *asked, env={"GIT_DIR": empty, "GIT_WORK_TREE": self._folder})
        return {row[2:] for row in rows if row[0] != "?"}, {row[2:] for row in rows if row[0] == "?"}

    def has_unpushed_commits(self) -> bool:
        # A clone's tags came from its remote, though no branch of a shallow one leads to them.
        tags = ["--tags"] if self.run("remote") else []
        return bool(self.run("rev-list", "-1", "--all", "--not", "--remotes", *tags))

    def is_only_copy(self, tip: str, others: Sequence[str]) -> bool:
        """True unless the revisions `others` have the commit, or the same changes after a squash or a rebase."""
        own = self.run("rev-list", "--boundary", tip, "--not", *others, "--").split()
        commits, bases = [one for one in own if one[0] != "-"], [one[1:] for one in own if one[0] == "-"]
        if not commits or not bases or len(commits) > MAX_COMPARED_COMMITS:
            return bool(commits)
        base = self.run("merge-base", "--independent", *bases).split()[0]
        if not (files := self.files_between(base, tip)):
            return True
        log = ("log", "-p", "--format=commit %H", f"-{MAX_COMPARED_COMMITS}", *_PATCH)
        theirs = self._patch_ids(self.run(*log, *others, f"^{tip}", "--", *_exact(files)))
        if self._patch_ids(self.run("diff-tree", "-p", *_PATCH, base, tip)) & theirs:
            return False
        return not set() < self._patch_ids(self.run(*log, "--no-walk", *commits, "--")) <= theirs

    def _patch_ids(self, patches: str) -> set[str]:
        return {line.split()[0] for line in self.run("patch-id", "--stable", stdin=patches).splitlines()}

    @cached_property
    def _without_filters(self) -> dict[str, str]:
        return filters_off(self.run(*LIST_SETTINGS))


def _exact(paths: Sequence[str]) -> list[str]:
    return [f":(top,literal){path}" for path in paths]
