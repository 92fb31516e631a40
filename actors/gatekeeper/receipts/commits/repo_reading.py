"""What a repo itself shows of a session's commits and pushes. It is read passively, and nothing is fetched."""

import asyncio
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from talkak.actors.common.checkouts import no_climbing
from talkak.actors.common.git import git, without_filters
from talkak.actors.common.git_files import checkout_around, common_folder, git_folder
from talkak.proto.errors import TalkakError

MAX_NAMED_COMMITS = 5
MAX_PATHSPECS = 200
_HASH = re.compile(r"(?<![\w#-])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}(?![\w-])")


class Reach(NamedTuple):
    kept: bool  # HEAD or a local branch leads to the commit
    pushed: bool

    def bears_out(self, kind: str) -> bool:
        return self.kept and (self.pushed or kind == "commit")


@dataclass(frozen=True)
class Commit:
    hash: str
    in_head: bool = False
    kept: bool = False  # HEAD or a local branch leads to it
    remotes: tuple[str, ...] = ()  # the remote-tracking branches that lead to it

    @property
    def short(self) -> str:
        return self.hash[:7]


@dataclass(frozen=True)
class RepoReading:
    unknown: str = ""  # if the repo could not be read: why
    commits: Mapping[str, Commit] = field(default_factory=dict)  # by "HEAD" and by the hashes that were asked about
    uncommitted: tuple[str, ...] = ()  # of the files that were asked about
    new_in_session: bool = False  # HEAD was committed after the session began
    new_in_turn: bool = False
    upstream: str = ""  # of HEAD's branch, if it has been fetched or pushed
    remotes_moved_at: float = 0  # when a remote-tracking branch that leads to HEAD last moved


def hashes_in(text: str) -> list[str]:
    return list(dict.fromkeys(_HASH.findall(text)))[:MAX_NAMED_COMMITS]


class Repo:
    """The repo around a granted tree. Its methods raise `TalkakError`."""

    def __init__(self, tree: str, seconds: float) -> None:
        self._tree, self._seconds = tree, seconds
        checkout = checkout_around(tree)
        common = checkout and common_folder(checkout)
        if not checkout or not common:
            raise TalkakError(f"{tree} is in no git repo")
        self._checkout, self.common, self.own = checkout, Path(common), Path(git_folder(checkout))

    async def refs(self) -> str:
        """It changes whenever HEAD or any ref moves."""
        return await self._git("show-ref", "--head", ok=(0, 1))

    async def commit(self, name: str) -> Commit | None:
        full = (await self._git("rev-parse", "-q", "--verify", f"{name}^{{commit}}", ok=(0, 1))).strip()
        return await self._reach(full) if full else None

    async def reach_of(self, hashes: Collection[str]) -> dict[str, Reach]:
        """For any number of full hashes at once."""
        listed = "".join(f"{full}\n" for full in hashes).encode()
        beyond = ("rev-list", "--ignore-missing", "--stdin", "--not")
        present, not_local, not_remote = await asyncio.gather(
            self._git("rev-list", "--ignore-missing", "--no-walk", "--stdin", stdin=listed),
            self._git(*beyond, "--branches", "HEAD", stdin=listed),
            self._git(*beyond, "--remotes", stdin=listed),
        )
        local, remote = (set(present.split()) - set(text.split()) for text in (not_local, not_remote))
        return {full: Reach(full in local, full in remote) for full in hashes}

    async def read(
        self, hashes: Collection[str], paths: Sequence[str] | None, session_at: float, turn_at: float
    ) -> RepoReading:
        """`paths` are the files to look at; None is every tracked file."""
        told, uncommitted, named = await asyncio.gather(
            self._git("log", "-1", "--format=%H %ct", "--ignore-missing", "HEAD", "--"),
            self.uncommitted(paths),
            asyncio.gather(*map(self.commit, hashes)),
        )
        commits = {name: commit for name, commit in zip(hashes, named, strict=True) if commit}
        if not told:
            return RepoReading(commits=commits, uncommitted=uncommitted)
        full, second = told.split()
        known = next((commit for commit in commits.values() if commit.hash == full), None)
        head = known or await self._reach(full)
        upstream = "" if head.remotes else await self._git("rev-parse", "--abbrev-ref", "@{upstream}", ok=(0, 128))
        # A commit's own time is in whole seconds, and the log of HEAD is written when it is made.
        made_at = min(int(second) + 1, _written_at(self.own / "logs/HEAD") or int(second) + 1)
        return RepoReading(
            commits=commits | {"HEAD": head},
            uncommitted=uncommitted,
            new_in_session=made_at > session_at,
            new_in_turn=made_at > turn_at,
            upstream=upstream.strip().removeprefix("@{upstream}"),
            remotes_moved_at=max((_written_at(self.common / "refs/remotes" / r) for r in head.remotes), default=0),
        )

    async def _reach(self, full: str) -> Commit:
        listing = await self._git("branch", "--all", "--contains", full, "--format=%(HEAD)%(refname)")
        refs = [line[1:] for line in listing.splitlines()]
        remotes = [ref.removeprefix("refs/remotes/") for ref in refs if ref.startswith("refs/remotes/")]
        in_head = any(line.startswith("*") for line in listing.splitlines())
        return Commit(full, in_head, len(refs) > len(remotes), tuple(r for r in remotes if not r.endswith("/HEAD")))

    async def uncommitted(self, paths: Sequence[str] | None) -> tuple[str, ...]:
        if paths is not None and not paths:
            return ()
        scope = paths if paths and len(paths) <= MAX_PATHSPECS else ["."]
        # Git's own check of a submodule would run that one's filters.
        options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", "-uall" if paths else "-uno")
        listing = await self._git("status", *options, "--", *scope, env=await without_filters(self._checkout))
        prefix = f"{self._tree}/".removeprefix(f"{self._checkout}/")
        found = [entry[3:].removeprefix(prefix) for entry in listing.split("\0")[:-1]]
        return tuple(sorted(set(found) if paths is None else set(found) & set(paths)))

    async def _git(
        self, *arguments: str, ok: Collection[int] = (0,), env: Mapping[str, str] | None = None, stdin: bytes = b""
    ) -> str:
        variables = no_climbing(self._checkout) | dict(env or {})
        return await git(self._tree, *arguments, stdin=stdin, ok=ok, env=variables, seconds=self._seconds)


def _written_at(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except OSError:
        return 0
