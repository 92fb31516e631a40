"""Compares a task's files with its base. It runs no program of the repo's, and its objects go to a temporary folder."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from talkak.actors.common.git import LIST_SETTINGS, NO_DRIVERS, filters_off, git, git_fields, nul_separated
from talkak.actors.tasks.git.checkout import Checkout, base_ref
from talkak.actors.tasks.git.squashes import as_if_merged, start_of_work
from talkak.actors.tasks.git.staging import private_commit
from talkak.actors.tasks.life.store import Size
from talkak.actors.tasks.worktrees.locating import task_checkout
from talkak.actors.tasks.worktrees.notes import copied_files
from talkak.proto.errors import NotFound
from talkak.proto.messages.workspace import Worktree

MAX_FILE_BYTES = 20_000_000  # a larger uncommitted file is counted, and not read
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
_PLAIN_INDEX = ("-c", "core.splitIndex=false", "-c", "index.sparse=false")
_MADE_A_COMMIT = re.compile(
    r"commit|cherry-pick|revert|am:|talkak task merge|.*\((pick|continue|squash|fixup|reword)\):"
)


@dataclass(frozen=True)
class Content:
    checkout: Checkout
    stamp: object  # while it is the same, so is all else
    head: str
    base_tip: str | None
    tree: str  # names its files, committed or not. The repo has it only if `clean`.
    clean: bool
    paths: frozenset[str] = frozenset()
    size: Size = field(default_factory=Size)
    conflicts: tuple[str, ...] = ()
    in_base: bool = False  # it has done some work, and the base has all of it


async def measure(task: Worktree, began_with: str, before: Content | None) -> Content:
    checkout = before.checkout if before and Path(task.path, ".git").exists() else await task_checkout(task)
    settings = await git(checkout.root, *LIST_SETTINGS)
    env = filters_off(settings)
    asked = f"HEAD\nHEAD^{{tree}}\n{base_ref(task.base)}\n".encode()
    ids = (await git(checkout.root, "cat-file", "--batch-check=%(objectname)", stdin=asked)).splitlines()
    head, tree, base_tip = (None if " " in line else line for line in ids)
    if not head or not tree:
        raise NotFound(f"{task.name} is on a branch with no commit. Switch it back to {task.own_branch}.")
    lent = copied_files(checkout.git_dir)
    entries = await git_fields(checkout.root, *_STATUS, env=env)
    dirty = {entry[3:]: _stat(checkout.root / entry[3:]) for entry in entries if entry[3:] not in lent}
    stamp = (head, base_tip, dirty)
    if before and before.stamp == stamp:
        return before
    content = Content(checkout, stamp, head, base_tip, tree, clean=not dirty)
    with _scratch_repo(checkout) as scratch:
        return await _compare(content, dirty, began_with, env | scratch, _plain_merges(settings))


async def size_between(
    checkout: Checkout, old: str, new: str, env: Mapping[str, str] | None = None
) -> tuple[frozenset[str], Size]:
    asked = ("diff-tree", "-r", "-z", "--numstat", "--find-renames", *NO_DRIVERS, old, new)
    fields, paths, counts = iter(await git_fields(checkout.root, *asked, env=env)), set(), []
    for entry in fields:
        *lines, path = entry.split("\t", 2)
        paths |= {path} if path else {next(fields), next(fields)}
        counts.append([int(number) if number.isdecimal() else 0 for number in lines])
    added, removed = (sum(count[side] for count in counts) for side in (0, 1))
    return frozenset(paths), Size(files=len(counts), added=added, removed=removed)


async def _compare(
    content: Content, dirty: Mapping[str, tuple[int, ...]], began_with: str, env: dict[str, str], options: list[str]
) -> Content:
    checkout, work, base = content.checkout, content.head, content.base_tip
    unread = {path: stat for path, stat in dirty.items() if path.endswith("/") or stat[0] > MAX_FILE_BYTES}
    if dirty:
        add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        await git(checkout.root, *_PLAIN_INDEX, *add, stdin=nul_separated(dirty.keys() - unread.keys()), env=env)
        tree = (await git(checkout.root, *_PLAIN_INDEX, "write-tree", env=env)).strip()
        work = await private_commit(checkout, tree, [work], "Trial", env)
        content = replace(content, tree=f"{tree} {unread!a}" if unread else tree)
    start = (base and await start_of_work(checkout, base)) or content.head
    paths, size = await size_between(checkout, start, work, env)
    size = size.model_copy(update={"files": size.files + len(unread)})
    content = replace(content, paths=paths.union(unread), size=size)
    if not base:
        return content
    if not content.paths:
        return replace(content, in_base=start == content.head and await _has_made_a_commit(checkout, began_with))
    if start == base:
        return content
    merge = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
    sides = (await as_if_merged(checkout, base, env), work)
    merged, *conflicts = (await git(checkout.root, *options, *merge, *sides, env=env, ok=(0, 1))).split("\0")
    conflicts = [path for path in conflicts if path]
    in_base = not (conflicts or unread) and merged == await checkout.ask("rev-parse", f"{base}^{{tree}}")
    return replace(content, conflicts=tuple(conflicts), in_base=in_base)


async def _has_made_a_commit(checkout: Checkout, began_with: str) -> bool:
    """Tells a task that was merged with git from one that has only followed its base, or has dropped its work."""
    moves = (await git(checkout.root, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--")).splitlines()
    made = [commit for commit, _, move in (line.partition(" ") for line in moves) if _MADE_A_COMMIT.match(move)]
    for commit in filter(None, (*made[:1], began_with)):
        if await checkout.commit(commit) and await checkout.fork_point(commit, "HEAD") == commit:
            return True
    return False


def _plain_merges(settings: str) -> list[str]:
    """A merge driver is a program. Its files are taken to merge, as a conflict there would be a guess."""
    drivers = [key for key in settings.split("\0")[1::2] if re.fullmatch(r"merge\.[^=]+\.driver", key)]
    return [word for key in drivers for word in ("-c", f"{key}=git merge-file --union %A %O %B")]


@contextlib.contextmanager
def _scratch_repo(checkout: Checkout) -> Iterator[dict[str, str]]:
    with checkout.scratch_index() as index:
        objects = Path(index["GIT_INDEX_FILE"]).with_name("objects")
        (objects / "info").mkdir(parents=True)
        (objects / "info/alternates").write_bytes(os.fsencode(f"{checkout.repo}/objects\n"))
        yield index | {"GIT_OBJECT_DIRECTORY": str(objects)}


def _stat(file: Path) -> tuple[int, ...]:
    try:
        found = file.lstat()
    except OSError:
        return (0,)
    return found.st_size, found.st_ctime_ns
