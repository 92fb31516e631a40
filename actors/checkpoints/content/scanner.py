"""Brings Talkak's own index of one tree up to date with the disk, and names its content as a git tree.

A nested repo or submodule is kept as a plain folder. Git walks into one only if the index has a file under it, so
each gets a made-up entry until its real files are in.
"""

import asyncio
import contextlib
import hashlib
import os
import stat
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from talkak.actors.checkpoints.content.entries import HASH_ONLY, PLAIN, Difference, hash_only_entry, index_line, mode_of
from talkak.actors.checkpoints.content.ignoring import GITIGNORE, IgnoreRules
from talkak.actors.checkpoints.content.objects import ObjectStore
from talkak.actors.common.git import GitFailed, ignored_among, nul_separated
from talkak.actors.common.git_files import common_folder, repo_that_lists
from talkak.proto.errors import Refused
from talkak.proto.settings.checkpoints import CheckpointSettings

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
MAX_FILES = 1_000_000
MAX_NAMED_PATHS = 100  # past this, git is quicker with the whole tree than with a list of paths
PACKED_FROM, BATCH = 200, 20_000  # many files go straight into packs, in batches, as that is quadratic in git
_USUAL_PERMISSIONS = (0o644, 0o664, 0o755, 0o775)
_MADE_UP_NAME, _MADE_UP_ENTRY = ".talkak-nested", f"{PLAIN} e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


@dataclass
class Scan:
    content: str
    differences: list[Difference] = field(default_factory=list)
    by_rules: set[str] = field(
        default_factory=set
    )  # files that came or went only as they ceased or began to be ignored
    found: dict[str, os.stat_result] = field(default_factory=dict)  # the files that were read


def index_of(store: ObjectStore, root: str) -> Path:
    return store.folder / "trees" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def folders_above(paths: Iterable[str]) -> set[str]:
    """Every folder on the way to these paths, with the root as an empty text."""
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def unusual_permissions(root: str, scan: Scan) -> dict[str, int | None]:
    """For each file that was read, and each folder above one: its permissions, or None if they are the usual ones."""
    modes = {path: info.st_mode for path, info in scan.found.items() if not stat.S_ISLNK(info.st_mode)}
    for folder in folders_above(scan.found) - {""}:
        with contextlib.suppress(OSError):
            modes[folder] = os.lstat(f"{root}/{folder}").st_mode
    return {path: None if (bits := stat.S_IMODE(mode)) in _USUAL_PERMISSIONS else bits for path, mode in modes.items()}


class TreeScanner:
    """Paths are from `root`. `top` is the checkout whose ignore rules apply, which may begin above the root."""

    def __init__(self, store: ObjectStore, root: str, top: str, own_folders: Collection[Path]) -> None:
        self._store, self.root, self._index = store, root, index_of(store, root)
        self._prefix = "" if top == root else f"{os.path.relpath(root, top)}/"
        self._env = {"GIT_WORK_TREE": top, "GIT_INDEX_FILE": str(self._index)}
        self.rules = IgnoreRules(root, top, self._index.with_suffix(".ignore"), own_folders)
        self.folders = {""}  # those that hold, or held, a file
        self._loaded = False
        self._nested: set[str] = set()
        self._hash_only: dict[str, tuple[object, str]] = {}  # each file's stamp and entry
        self._absent: set[str] = set()  # of the tracked files that a rule matches; git would not see them come back

    def forget_index(self) -> None:
        """The next scan reads every file again."""
        self._index.unlink(missing_ok=True)
        self._loaded = False

    async def scan(self, previous: str | None, paths: Collection[str] | None, settings: CheckpointSettings) -> Scan:
        """Look at `paths`, or at everything. `previous` is the content to compare with."""
        try:
            return await self._scan(previous, paths, settings)
        except BaseException:
            self._loaded = False  # the index may be anywhere between the two contents
            raise

    async def ignored(self, paths: Iterable[str]) -> set[str]:
        found = await ignored_among(self.root, paths, flags=self.rules.flags, env=self._store.env | self._env)
        return set(found) - self.rules.tracked

    async def unlisted_folders(self) -> list[str]:
        """The outermost folders that are not ignored and hold no kept file."""
        listed = await self._fields("ls-files", "-z", "--others", "--directory", "--exclude-standard")
        return [path[:-1] for path in listed if path.endswith("/") and path != "./" and not self._is_worktree(path)]

    async def _scan(self, previous: str | None, paths: Collection[str] | None, settings: CheckpointSettings) -> Scan:
        opening = not (self._loaded and self._index.exists())
        if opening:
            await self._load()
        gathered = await self.rules.reload()
        rules_changed = opening or gathered is not None or _names_gitignore(paths or ())
        if rules_changed or not paths or len(paths) > MAX_NAMED_PATHS or self._nested & folders_above(paths):
            paths = None
        (changed, gone), new = await asyncio.gather(self._changed(paths), self._untracked(paths))
        new, made_up = await self._enter_nested(new)
        rules_changed |= _names_gitignore((*changed, *gone, *new))
        retracked = await self.rules.reload_tracked(self._nested, rules_changed=rules_changed)
        hidden = await self._hidden() if rules_changed or retracked else set()
        self._absent = (self._absent | retracked | gone) & self.rules.tracked
        candidates = {*changed, *new, *self._absent, *self._hash_only} - hidden
        if len(candidates) > MAX_FILES:
            raise Refused(f"{self.root} has over {MAX_FILES:,} files. Grant a smaller folder, or ignore some.")
        found = await asyncio.to_thread(self._stat, candidates)
        lines = dict.fromkeys({*gone, *made_up, *hidden, *(candidates - self._absent)} - found.keys(), "")
        kept = await asyncio.to_thread(self._sort_by_size, found, lines, settings)
        self._absent -= found.keys()
        await self._write_entries(lines)
        await self._add(kept)
        self.folders |= folders_above(found)
        content = await self._write_tree() if lines or kept or opening or not previous else previous
        scan = Scan(content, await self._differences(previous, content) if previous else [], found=found)
        added = [one.path for one in scan.differences if not one.old]
        scan.by_rules = {path for path in hidden if os.path.lexists(f"{self.root}/{path}")}
        if previous and added and (rules_changed or retracked):
            scan.by_rules |= await self.rules.ignored_before(self._store, previous, gathered, added)
        self._loaded = True
        return scan

    async def _load(self) -> None:
        self._index.with_suffix(".lock").unlink(missing_ok=True)
        try:
            entries = await self._fields("ls-files", "-z", "--stage")
        except GitFailed:
            self._index.unlink(missing_ok=True)
            entries = []

        def take() -> None:
            self._hash_only = {e.partition("\t")[2]: (None, "") for e in entries if mode_of(e) == HASH_ONLY}
            self.folders = folders_above(entry.partition("\t")[2] for entry in entries)
            self._nested = {one for one in self.folders if one and os.path.lexists(f"{self.root}/{one}/.git")}
            self._absent = set(self.rules.tracked)

        await asyncio.to_thread(take)

    async def _changed(self, paths: Collection[str] | None) -> tuple[list[str], set[str]]:
        """The kept files that may differ, and those that are gone."""
        asked = ("diff-files", "-z", "--name-status", "--relative", "--ignore-submodules=dirty", "--")
        fields = await self._fields(*asked, *(paths or ["."]))
        pairs = list(zip(fields[::2], fields[1::2], strict=True))
        changed = [path for status, path in pairs if status != "D" and path not in self._hash_only]
        return changed, {path for status, path in pairs if status == "D"}

    async def _untracked(self, paths: Collection[str] | None) -> list[str]:
        return await self._fields("ls-files", "-z", "--others", "--exclude-standard", "--", *(paths or ()))

    async def _enter_nested(self, new: list[str]) -> tuple[list[str], list[str]]:
        """Returns the new files with those of nested repos, and the entries that were made up."""
        made_up: list[str] = []
        while nested := [p for p in new if p.endswith("/") and p + _MADE_UP_NAME not in made_up]:
            entries = {folder + _MADE_UP_NAME: _MADE_UP_ENTRY for folder in nested if not self._is_worktree(folder)}
            if not entries:
                break
            await self._write_entries(entries)
            self._nested |= {path.rpartition("/")[0] for path in entries}
            made_up += entries
            new = await self._untracked(None)
        return [path for path in new if not path.endswith("/")], made_up

    def _is_worktree(self, folder: str) -> bool:
        """A worktree of this very repo is granted with it, and so is a tree of its own."""
        return (repo := repo_that_lists(f"{self.root}/{folder}")) is not None and repo == common_folder(self.root)

    async def _hidden(self) -> set[str]:
        return (
            set(await self._fields("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"))
            - self.rules.tracked
        )

    def _stat(self, paths: Collection[str]) -> dict[str, os.stat_result]:
        """Those that are files or links, and are not reached through a link."""
        linked = {folder for folder in folders_above(paths) if folder and Path(self.root, folder).is_symlink()}
        found = {}
        for path in paths:
            try:
                info = os.lstat(f"{self.root}/{path}")
            except OSError:
                continue
            is_file = stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode)
            if is_file and not (linked and linked & folders_above([path])):
                found[path] = info
        return found

    def _sort_by_size(
        self, found: Mapping[str, os.stat_result], lines: dict[str, str], settings: CheckpointSettings
    ) -> list[str]:
        """Returns the files to keep whole, and adds the new entries of the others to `lines`."""
        kept, earlier, self._hash_only = [], self._hash_only, {}
        for path, info in found.items():
            file = f"{self.root}/{path}"
            if stat.S_ISLNK(info.st_mode) or (info.st_size <= settings.file_mb * 1e6 and os.access(file, os.R_OK)):
                kept.append(path)
                continue
            stamp, (known, entry) = (info.st_ino, info.st_size, info.st_ctime_ns), earlier.get(path, (None, ""))
            if stamp != known:
                entry = lines[path] = hash_only_entry(file, info)
            self._hash_only[path] = stamp, entry
        if sum(found[path].st_size for path in kept) > settings.max_gb * 1e9:
            raise Refused(f"The files of {self.root} pass `max_gb` under [checkpoints]. Raise it, or ignore some.")
        return sorted(kept)

    async def _write_entries(self, entries: Mapping[str, str]) -> None:
        if entries:
            lines = (index_line(self._prefix + path, entry) for path, entry in sorted(entries.items()))
            await self._git("update-index", "-z", "--index-info", stdin=nul_separated(lines))

    async def _add(self, paths: list[str]) -> None:
        packed = ("-c", "core.bigFileThreshold=1") if len(paths) >= PACKED_FROM else ()
        for start in range(0, len(paths), BATCH):
            asked = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            await self._git(*packed, *asked, stdin=nul_separated(paths[start : start + BATCH]))

    async def _write_tree(self) -> str:
        whole = (await self._git("write-tree")).strip()
        if not self._prefix or whole == EMPTY_TREE:
            return whole
        return (await self._store.git("rev-parse", f"{whole}:{self._prefix[:-1]}")).strip()

    async def _differences(self, old: str, new: str) -> list[Difference]:
        if old == new:
            return []
        fields = (await self._store.git("diff-tree", "-r", "-z", "--ignore-submodules=none", old, new)).split("\0")
        found = []
        for raw, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old_id, new_id, status = raw[1:].split()
            entries = f"{old_mode} {old_id}" * (status != "A"), f"{new_mode} {new_id}" * (status != "D")
            found.append(Difference(path, *entries))
        return found

    async def _git(self, *arguments: str, stdin: bytes = b"") -> str:
        return await self._store.git(*self.rules.flags, *arguments, stdin=stdin, env=self._env, at=self.root)

    async def _fields(self, *arguments: str) -> list[str]:
        return (await self._git(*arguments)).split("\0")[:-1]


def _names_gitignore(paths: Iterable[str]) -> bool:
    return any(path.rpartition("/")[2] == GITIGNORE for path in paths)
