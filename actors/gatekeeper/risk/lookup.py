"""What the rules need to know beyond a command's words. `disk` looks it up, and `recorded` infers it from history."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Protocol

USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")

# Each kind takes in those before it.
Changes = Literal["unstaged", "uncommitted", "untracked"]
Area = Literal[
    "kept",  # checkpoints keep what is neither ignored nor large
    "unkept",  # only git keeps anything
    "scratch",  # only the work in a repo matters
    "outside",  # all but a cache matters
]


class CannotTell(Exception):
    """The command then waits. The message is the cause."""


class LookNeeded(Exception):
    """The answer takes more time than the caller has."""


class Deletion(NamedTuple):
    folder: str  # a real path; the very thing that goes, if there is no pattern
    pattern: str = ""  # a glob below it
    names: Sequence[str] = ()  # if given, only what has such a name goes, at any depth
    recursive: bool = True


class Cleaning(NamedTuple):
    """What a `git clean` takes."""

    paths: Sequence[str]
    excluded: Sequence[str]
    untracked: bool
    ignored: bool
    folders: bool
    repos: bool


class Lookup(Protocol):
    """`cwd` is where git would run, or None if only a running shell can know. Any method may raise the above."""

    cautious: bool  # what an earlier step of the line may have changed counts as changed

    def real(self, path: str) -> str: ...

    def checkout(self, cwd: str, folders: Sequence[str]) -> str | None:
        """The root of the project's folder, or of a git worktree of one, that holds `cwd`."""

    def top(self, cwd: str) -> str:
        """The top of the git checkout around `cwd`."""

    def exists(self, path: str) -> bool: ...

    def lost_by_deleting(self, deletion: Deletion, area: Area, root: str) -> str | None:
        """In words. `root` is the top of the area."""

    def lost_by_cleaning(self, cwd: str | None, cleaning: Cleaning) -> Sequence[str]: ...

    def changed(self, cwd: str | None, paths: Sequence[str], changes: Changes) -> Sequence[str]:
        """The changed files among git's pathspecs, or in the whole checkout if there is none."""

    def recurses(self, cwd: str | None) -> bool:
        """True if the repo has submodules, and its settings take a reset or a checkout into them."""

    def overwritten(self, cwd: str | None, commit: str, paths: Sequence[str]) -> Sequence[str]:
        """The files that git does not track now, and that the commit's would replace."""

    def reset_drops_commits(self, cwd: str | None, commit: str, branch: str | None) -> bool:
        """`branch` is None for the current one."""

    def only_copies(self, cwd: str | None, branches: Sequence[str]) -> Sequence[str]:
        """Those of the branches whose work would be nowhere else once all are deleted."""

    def stash_is_only_copy(self, cwd: str | None, stash: str | None) -> bool:
        """`stash` is None for all of them."""

    def push_targets(self, cwd: str | None, branch: str | None, *, by_settings: bool) -> Sequence[str]:
        """Where a push of the branch, or of the current one, may go. A refspec overrides the repo's settings."""

    def default_branches(self, cwd: str | None) -> Collection[str]: ...

    def is_merged(self, cwd: str | None, remote: str, branch: str) -> bool:
        """True if the remote's default branch has the work of this branch of the remote."""


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def is_unknown(word: str) -> bool:
    return "$" in word or "`" in word
