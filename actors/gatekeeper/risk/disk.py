"""Looks things up on the disk as it is now. Whatever takes more than a `stat` is imported only when it is needed."""

# ruff: noqa: PTH110, PTH113, PTH118, PTH202 (importing pathlib would cost a hook 3 ms)

import os
import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from talkak.actors.common.git_files import checkout_around
from talkak.actors.common.grants import GrantedFolders, comparable
from talkak.actors.gatekeeper.risk import names
from talkak.actors.gatekeeper.risk.lookup import (
    USUAL_DEFAULT_BRANCHES,
    Area,
    CannotTell,
    Changes,
    Cleaning,
    Deletion,
    LookNeeded,
    is_unknown,
)

if TYPE_CHECKING:
    from talkak.actors.gatekeeper.risk.disk_files import FileSurvey
    from talkak.actors.gatekeeper.risk.repo import Repo

LOOK_SECONDS = 5  # for all of one line


class Disk:
    cautious = True

    def __init__(self, file_mb: float, *, at_once: bool = False) -> None:
        """With `at_once`, a question that needs git or a walk through folders raises `LookNeeded`."""
        self._kept_bytes, self._at_once = file_mb * 1e6, at_once
        self._deadline = time.monotonic() + LOOK_SECONDS

    def real(self, path: str) -> str:
        return os.path.realpath(path)

    def checkout(self, cwd: str, folders: Sequence[str]) -> str | None:
        root = GrantedFolders.of_one_project(map(os.path.realpath, folders)).root(os.path.realpath(cwd))
        return root and comparable(root)

    def top(self, cwd: str) -> str:
        return checkout_around(cwd) or cwd

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def lost_by_deleting(self, deletion: Deletion, area: Area, root: str) -> str | None:
        place = deletion.folder
        if area == "outside":
            some = deletion.pattern or deletion.names
            return (
                None
                if os.path.isfile(f"{place}/CACHEDIR.TAG")
                else f"{'files in ' if some else ''}{place}, outside the project"
            )
        if not os.path.exists(place):
            return None
        if not deletion.recursive:
            name = os.path.join(os.path.relpath(place, root), deletion.pattern).rstrip("/").removeprefix("./")
            large = not deletion.pattern and os.path.getsize(place) > self._kept_bytes and not names.is_leftover(name)
            if not (large or names.is_data_file(name) or names.is_data_folder(name.rpartition("/")[0])):
                return None
        return self._survey().lost_by_deleting(deletion, area, root)

    def lost_by_cleaning(self, cwd: str | None, cleaning: Cleaning) -> Sequence[str]:
        return self._survey().lost_by_cleaning(_known(cwd), cleaning)

    def changed(self, cwd: str | None, paths: Sequence[str], changes: Changes) -> Sequence[str]:
        return self._repo(cwd).changed(paths, changes)

    def recurses(self, cwd: str | None) -> bool:
        if not self.exists(f"{self.top(_known(cwd))}/.gitmodules"):
            return False
        return self._repo(cwd).run("config", "--bool", "submodule.recurse", may_fail=True).strip() == "true"

    def overwritten(self, cwd: str | None, commit: str, paths: Sequence[str]) -> Sequence[str]:
        repo, top = self._repo(cwd), self.top(_known(cwd))
        added = (
            repo.files_between("HEAD", found, "--diff-filter=A", "--", *paths) if (found := repo.commit(commit)) else []
        )
        return [file for file in added if os.path.isfile(os.path.join(top, file))]

    def reset_drops_commits(self, cwd: str | None, commit: str, branch: str | None) -> bool:
        repo = self._repo_switched_to(branch, cwd)
        tip = repo.commit(branch or "HEAD")
        if branch and not tip and not is_unknown(branch):
            return False  # the line makes this branch, from commits that another has
        if branch and commit.startswith(("HEAD", "@")):
            commit = branch + commit.removeprefix("HEAD").replace("@~", "~").replace("@^", "^")
        if not tip or is_unknown(commit):
            raise CannotTell("the commit is known only when it runs")
        # A target that the line has yet to fetch saves nothing that we know of.
        return repo.is_only_copy(tip, [*repo.commit(commit).split(), *_refs_but([branch or repo.branch()])])

    def only_copies(self, cwd: str | None, branches: Sequence[str]) -> Sequence[str]:
        if any(is_unknown(branch) or "{" in branch for branch in branches):
            raise CannotTell("the branch is known only when it runs")
        repo = self._repo(cwd)
        tips = {branch: repo.commit(f"refs/heads/{branch}") for branch in branches}
        return [branch for branch, tip in tips.items() if tip and repo.is_only_copy(tip, _refs_but(branches))]

    def stash_is_only_copy(self, cwd: str | None, stash: str | None) -> bool:
        repo = self._repo(cwd)
        if not repo.commit("refs/stash"):
            return False
        name = f"stash@{{{stash}}}" if stash and stash.isdigit() else stash
        if not name or not (commit := repo.commit(name)):
            return True
        if repo.commit(f"{commit}^3") and repo.fields("ls-tree", "--full-tree", f"{commit}^3"):
            return True  # it holds untracked files
        files = repo.files_between(f"{commit}^", commit)
        uncommitted = set(files) & set(repo.files_between("HEAD", commit))
        return bool(uncommitted and repo.differing(commit, sorted(uncommitted)))

    def push_targets(self, cwd: str | None, branch: str | None, *, by_settings: bool) -> Sequence[str]:
        repo = self._repo_switched_to(branch, cwd)
        branch = branch or repo.branch()
        if not by_settings:
            return [branch]
        mode = repo.setting("push.default")
        if mode == "matching" or repo.run("config", "--get-regexp", r"^remote\..*\.(push|mirror)$", may_fail=True):
            raise CannotTell("the repo's settings choose the branches")
        upstream = repo.setting(f"branch.{branch}.merge") if mode in ("upstream", "tracking") else ""
        return [upstream.removeprefix("refs/heads/") or branch]

    def default_branches(self, cwd: str | None) -> Collection[str]:
        heads = self._repo(cwd).run("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD").split()
        return heads or USUAL_DEFAULT_BRANCHES

    def is_merged(self, cwd: str | None, remote: str, branch: str) -> bool:
        repo, defaults = self._repo(cwd), self.default_branches(cwd)
        if branch in (*defaults, *USUAL_DEFAULT_BRANCHES) or not (
            tip := repo.commit(f"refs/remotes/{remote}/{branch}")
        ):
            return False
        bases = [commit for name in defaults if (commit := repo.commit(f"refs/remotes/{remote}/{name}"))]
        return bool(bases) and not repo.is_only_copy(tip, bases)

    def _repo(self, cwd: str | None) -> "Repo":
        if self._at_once:
            raise LookNeeded
        from talkak.actors.gatekeeper.risk.repo import Repo

        return Repo(_known(cwd), self._deadline)

    def _repo_switched_to(self, branch: str | None, cwd: str | None) -> "Repo":
        if branch and ("*" in branch or self.exists(f"{cwd}/{branch}")):
            raise CannotTell(f"{branch} may name a branch or a file")
        return self._repo(cwd)

    def _survey(self) -> "FileSurvey":
        if self._at_once:
            raise LookNeeded
        from talkak.actors.gatekeeper.risk.disk_files import FileSurvey

        return FileSurvey(self._deadline, self._kept_bytes)


def _known(cwd: str | None) -> str:
    if not cwd:
        raise CannotTell("the repo is known only when it runs")
    return cwd


def _refs_but(branches: Sequence[str]) -> list[str]:
    return [*(f"--exclude={branch}" for branch in branches if branch), "--branches", "--remotes", "--tags"]
