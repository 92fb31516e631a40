"""Which of the files that a delete takes neither git nor a checkpoint could bring back."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from talkak.actors.common.git_files import checkout_around, repo_that_lists
from talkak.actors.common.grants import comparable
from talkak.actors.gatekeeper.risk import names
from talkak.actors.gatekeeper.risk.lookup import Area, CannotTell, Cleaning, Deletion, is_within, listed
from talkak.actors.gatekeeper.risk.repo import Repo

CACHE_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt")


class FileSurvey:
    def __init__(self, deadline: float, kept_bytes: float) -> None:
        self._deadline, self._kept_bytes = deadline, kept_bytes

    def lost_by_deleting(self, deletion: Deletion, area: Area, root: str) -> str | None:
        folder = Path(deletion.folder)
        paths = [*folder.glob(deletion.pattern.replace("**", "*"))] if deletion.pattern else [folder]
        # A shell's `*` leaves out hidden files.
        hidden = not deletion.pattern or deletion.pattern.rpartition("/")[2].startswith(".")
        paths = [path for path in paths if (hidden or path.name[0] != ".") and (deletion.recursive or path.is_file())]
        found = [one for path in paths for one in self._walk(path, deletion.names)]
        for marker in (path for path in found if path.name == ".git"):
            alone = marker in paths or bool(deletion.names)
            if lost := self._lost_with_repo(marker, files_too=not alone):
                return lost
        by_checkout: dict[str | None, list[Path]] = {}
        around = {parent: checkout_around(str(parent)) for parent in {path.parent for path in found}}
        for path in found:
            if ".git" not in path.parts[len(Path(root).parts) :]:
                by_checkout.setdefault(around[path.parent], []).append(path)
        for checkout, files in by_checkout.items():
            if checkout and not is_within(checkout, root) and area == "scratch":
                continue
            # A whole repo that goes with nothing unsaved is a copy, and what it ignores was made in that copy.
            is_copy = checkout and Path(checkout, ".git") in found
            wanted = [file for file in files if names.is_data_file(file.name)] if is_copy else files
            if wanted and (lost := self._lost_files(wanted, checkout, area, root)):
                return lost
        return None

    def lost_by_cleaning(self, cwd: str, cleaning: Cleaning) -> list[str]:
        repo, lost = Repo(cwd, self._deadline), []
        spared = [f"--exclude={pattern}" for pattern in cleaning.excluded if cleaning.untracked]
        by_folder = ["--directory"] * (cleaning.ignored or not cleaning.folders)
        rules = ["--exclude-standard"] * (not cleaning.ignored) + ["-i", "--exclude-standard"] * (
            not cleaning.untracked
        )
        entries = repo.fields("ls-files", "--others", *rules, *by_folder, *spared, "--", *cleaning.paths)
        untracked = set(repo.fields("ls-files", "--others", "--exclude-standard", "--", *cleaning.paths))
        for entry in entries:
            if (entry.endswith("/") and not cleaning.folders) or names.is_rebuilt(entry):
                continue
            if Path(cwd, entry, ".git").exists() and not cleaning.repos:
                continue
            for path in self._walk(Path(cwd, entry), ()):
                name = os.path.relpath(path, cwd)
                if cleaning.untracked if name in untracked else not names.is_output(name):
                    lost.append(entry)
                    break
        return lost

    def _walk(self, top: Path, wanted: Sequence[str]) -> Iterator[Path]:
        """The files that are no leftovers, and each `.git`. It follows no link and enters no cache."""
        pending = [(top, not wanted)]
        while pending:
            if time.monotonic() > self._deadline:
                raise CannotTell("it has too many files to check")
            path, taken = pending.pop()
            taken = taken or any(fnmatchcase(path.name.lower(), name.lower()) for name in wanted)
            if path.is_symlink():
                continue
            if path.name == ".git" or not path.is_dir():
                if taken and path.exists() and not names.is_leftover(path.name):
                    yield path
                continue
            with contextlib.suppress(FileNotFoundError):
                inside = {child.name: child for child in path.iterdir()}
                rebuilt = names.is_rebuilt(path.name) and path != top
                if ".git" in inside or not (rebuilt or any(mark in inside for mark in CACHE_MARKS)):
                    pending += [(child, taken) for child in inside.values()]

    def _lost_with_repo(self, marker: Path, *, files_too: bool) -> str | None:
        checkout = str(marker.parent)
        repo = Repo(checkout, self._deadline)
        if files_too and (unsaved := _without_leftovers(repo.changed((), "untracked"))):
            return f"the repo {checkout}, with unsaved work in {listed(unsaved)}"
        # The commits of a linked worktree or a submodule are stored elsewhere, and stay.
        if marker.is_dir() and not repo_that_lists(checkout) and repo.has_unpushed_commits():
            return f"the repo {checkout}, with commits that were never pushed"
        return None

    def _lost_files(self, files: Sequence[Path], checkout: str | None, area: Area, root: str) -> str | None:
        if area == "scratch" and not checkout:
            return None
        top = checkout or root
        repo, scope = Repo(top, self._deadline), os.path.relpath(os.path.commonpath(files), top)
        by_name = {comparable(os.path.relpath(file, top)): file for file in files}
        tracked, untracked = ({*map(comparable, one)} for one in repo.not_ignored(scope, in_repo=bool(checkout)))
        if area != "scratch":
            ignored = sorted(by_name.keys() - tracked - untracked)
            if data := [name for name in ignored if not names.is_output(os.path.relpath(by_name[name], root))]:
                return f"{listed(data)}, which git ignores and no checkpoint keeps"
        if area == "kept":
            by_name = {name: file for name, file in by_name.items() if file.lstat().st_size > self._kept_bytes}
        if by_name.keys() & tracked:
            untracked |= {*map(comparable, repo.changed([f":(literal){scope}"], "uncommitted"))}
        if not (unsaved := sorted(by_name.keys() & untracked)):
            return None
        cause = "too large for a checkpoint" if area == "kept" else "in no checkpoint"
        return f"unsaved work in {listed(unsaved)}, which is {cause}"


def _without_leftovers(files: Sequence[str]) -> list[str]:
    return [file for file in files if not names.is_leftover(file) and not names.is_rebuilt(file)]
