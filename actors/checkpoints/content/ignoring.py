"""Which files of a tree are ignored: those that the user's own git ignores there.

Git reads each `.gitignore` by itself. The rules from elsewhere are gathered in one file of Talkak's.
"""

import contextlib
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

from talkak.actors.checkpoints.content.objects import ObjectStore
from talkak.actors.common.checkouts import no_climbing
from talkak.actors.common.git import GitFailed, git, git_fields, ignored_among
from talkak.actors.common.git_files import checkout_around, common_folder, git_folder, upwards

GITIGNORE = ".gitignore"
_WITHOUT_GIT = (
    *("node_modules/", "__pycache__/", ".venv/", "venv/", "target/", ".tox/", ".gradle/", ".next/", ".cache/"),
    *(".*_cache/", ".hg/", ".svn/", ".jj/", ".DS_Store"),
)


async def top_of(root: str) -> str:
    """The checkout whose rules apply in a granted folder. One that ignores the folder itself has no say in it."""
    top = checkout_around(root)
    if top is None or top == root:
        return root
    try:
        return root if await ignored_among(top, [f"{os.path.relpath(root, top)}/any file"]) else top
    except GitFailed:
        return root


class IgnoreRules:
    def __init__(self, root: str, top: str, file: Path, own_folders: Collection[Path]) -> None:
        self._root, self._top, self._file, self._own_folders = root, top, file, own_folders
        self.flags = ("-c", f"core.excludesFile={file}")
        self.tracked: set[str] = set()  # files that a rule matches, and that git tracks all the same
        self._global_file: Path | None = None
        self._tracked_in: dict[str, tuple[object, list[str]]] = {}  # by checkout, with the stamp of its index

    async def reload(self) -> bytes | None:
        """Gather the rules again. Returns the earlier ones if they differ."""
        common = common_folder(self._top) if os.path.lexists(f"{self._top}/.git") else None
        if self._global_file is None:
            self._global_file = await _global_file(self._top)
        own = (f"/{_literal(folder.relative_to(self._top))}/" for folder in self._own_folders if self._holds(folder))
        rules = b"\n".join(
            [
                _content(self._global_file),
                _content(Path(common, "info/exclude")) if common else "\n".join(_WITHOUT_GIT).encode(),
                *map(os.fsencode, own),
            ]
        )
        if rules == (earlier := _content(self._file)):
            return None
        self._file.write_bytes(rules)
        return earlier

    async def reload_tracked(self, nested: Iterable[str], *, rules_changed: bool) -> set[str]:
        """Returns the files that came into `tracked` or left it. `nested` are the checkouts inside the tree."""
        found = {}
        for folder in ("", *nested):
            checkout = f"{self._root}/{folder}" if folder else self._top
            with contextlib.suppress(OSError, ValueError, GitFailed):
                index = Path(git_folder(checkout), "index").stat()
                stamp, known = (index.st_ino, index.st_mtime_ns), self._tracked_in.get(folder)
                if rules_changed or not known or known[0] != stamp:
                    asked = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
                    names = await git_fields(f"{self._root}/{folder}", *asked, env=no_climbing(checkout))
                    known = stamp, [f"{folder}/{name}" if folder else name for name in names]
                found[folder] = known
        before, self._tracked_in = self.tracked, found
        self.tracked = {path for _, paths in found.values() for path in paths}
        return before ^ self.tracked

    async def ignored_before(
        self, store: ObjectStore, content: str, gathered: bytes | None, paths: Collection[str]
    ) -> set[str]:
        """The paths that the rules of an earlier content ignored. `gathered` are its other rules, if they differ."""
        files = {str(folder / GITIGNORE) for path in paths for folder in PurePosixPath(path).parents}
        earlier = await store.read([f"{content}:{file}" for file in files if "\n" not in file])
        with store.scratch() as scratch:
            top = scratch / "top"
            root = top / os.path.relpath(self._root, self._top)
            root.mkdir(parents=True)
            above = [Path(folder, GITIGNORE) for folder in upwards(self._root)[1:] if self._holds(Path(folder))]
            copies = {top / file.relative_to(self._top): _content(file) for file in above}
            copies |= {root / name.partition(":")[2]: text for name, text in earlier.items()}
            copies[scratch / "rules"] = _content(self._file) if gathered is None else gathered
            for file, text in copies.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text)
            flags = ("-c", f"core.excludesFile={scratch / 'rules'}")
            env = store.env | {"GIT_WORK_TREE": str(top), "GIT_INDEX_FILE": str(scratch / "index")}
            return set(await ignored_among(root, paths, flags=flags, env=env))

    def _holds(self, folder: Path) -> bool:
        return folder.is_relative_to(self._top)


async def _global_file(top: str) -> Path:
    named = ""
    with contextlib.suppress(GitFailed):
        asked = ("config", "--path", "--get", "core.excludesFile")
        named = (await git(top, *asked, ok=(0, 1), env=no_climbing(top), errors="surrogateescape")).removesuffix("\n")
    return Path(top, named or Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore"))


def _content(file: Path) -> bytes:
    try:
        return file.read_bytes().removeprefix(b"\xef\xbb\xbf")  # git skips this mark only at a file's start
    except OSError:
        return b""


def _literal(path: Path) -> str:
    return re.sub(r"[\\*?\[]", r"\\\g<0>", str(path))
