"""Reads a repo's history. It never looks at the working tree, so no filter or monitor of the repo runs."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Collection, Iterable
from pathlib import Path

from talkak.actors.common.checkouts import no_climbing, shallow_boundary
from talkak.actors.common.git import NO_DRIVERS, GitFailed, git, git_command, git_environment
from talkak.proto.messages.commits import LATEST_TIME, Commit

MAX_MESSAGE_BYTES = 20_000
MAX_FILES = 200
READ_BYTES = 2**18
# An empty token opens each commit: no file name is empty, and no message holds a NUL.
_FORMAT = "--format=%x00%H %P%n%ct%n%at%n%an%n%ae%n%B"
_PLAIN = ("--no-show-signature", "--no-notes", "--no-color", "--no-renames", "--encoding=UTF-8", *NO_DRIVERS)


class GitHistory:
    def __init__(self, checkout: Path, common: Path) -> None:
        self._checkout, self._common = checkout, common

    async def tips(self) -> list[str]:
        """Of branches, tags and every worktree's HEAD; not of stashes, notes or the refs that tools keep."""
        refs = ("--branches", "--tags", "--remotes", "--exclude=refs/*", "--all")
        return sorted(await self._words("rev-list", "--no-walk", "--ignore-missing", *refs, "--"))

    def boundary(self) -> list[str]:
        return shallow_boundary(self._common)

    async def existing(self, hashes: Iterable[str]) -> set[str]:
        return set(await self._words("rev-list", "--no-walk", "--ignore-missing", "--stdin", stdin=_revisions(hashes)))

    async def reached(self, tips: Iterable[str], but: Iterable[str] = ()) -> list[str]:
        return await self._words("rev-list", "--stdin", stdin=_revisions(tips, but))

    async def holding(self, hashes: Collection[str]) -> set[str]:
        """Those of the commits that a tip of this repo reaches."""
        present = await self.existing(hashes)
        return present - set(await self.reached(present, await self.tips())) if present else present

    async def commits(self, tips: Collection[str], but: Iterable[str]) -> AsyncGenerator[list[Commit], None]:
        """In batches, newest first."""
        if not tips:
            return
        settings = await self._git("config", "--get-regexp", r"^(user\.email|remote\..*\.partialclonefilter)$")
        values = dict(line.partition(" ")[::2] for line in settings.splitlines())
        # A clone without trees could name a commit's files only by fetching them.
        treeless = any("tree:" in value for value in values.values())
        arguments = ("log", *_PLAIN, "-z", _FORMAT, "--root", "-s" if treeless else "--name-only", "--stdin")
        email, boundary = values.get("user.email", "").lower(), set(self.boundary())
        async with contextlib.aclosing(self._stream(arguments, _revisions(tips, but))) as batches:
            async for batch in batches:
                yield [_parse(raw, email, boundary) for raw in batch]

    async def _stream(self, arguments: Iterable[str], stdin: bytes) -> AsyncGenerator[list[bytes], None]:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *git_command(self._checkout, *arguments),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            limit=4 * READ_BYTES,
            env=git_environment(no_climbing(self._checkout) | {"GIT_FLUSH": "0"}),
        )
        assert process.stdin and process.stdout and process.stderr
        complaints = asyncio.ensure_future(process.stderr.read())
        try:
            process.stdin.write(stdin)
            process.stdin.close()
            rest = b""
            while not process.stdout.at_eof():
                try:
                    chunk = await process.stdout.readexactly(max(READ_BYTES, len(rest)))
                except asyncio.IncompleteReadError as end:
                    rest += end.partial
                    break
                *whole, rest = (rest + chunk).split(b"\0\0")
                if whole:
                    yield whole
            if await process.wait():
                raise GitFailed(f"git: {' '.join((await complaints).decode(errors='replace').split())[:400]}")
            if rest:
                yield rest.split(b"\0\0")
        finally:
            if process.returncode is None:
                process.kill()
                await process.stdout.read()

    async def _words(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        if "--stdin" in arguments and not stdin:
            return []
        return (await self._git(*arguments, stdin=stdin)).split()

    async def _git(self, *arguments: str, stdin: bytes = b"") -> str:
        ok = (0, 1) if arguments[0] == "config" else (0,)
        return await git(self._checkout, *arguments, stdin=stdin, ok=ok, env=no_climbing(self._checkout), seconds=600)


def _revisions(tips: Iterable[str], but: Iterable[str] = ()) -> bytes:
    return "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in but)]).encode()


def _parse(raw: bytes, own_email: str, boundary: Collection[str]) -> Commit:
    head, _, tail = raw.strip(b"\0").partition(b"\0")
    fields = head[:MAX_MESSAGE_BYTES].decode(errors="replace").split("\n", 5)
    hashes, at, authored_at, author, email, message = fields + [""] * (6 - len(fields))
    commit, *parents = hashes.split()
    # Where a shallow clone is cut, git shows every file as added.
    named = tail and commit not in boundary
    return Commit(
        hash=commit,
        parents=parents,
        at=min(int(at or 0), LATEST_TIME),
        authored_at=int(authored_at or 0),
        author=author,
        email=email,
        own=bool(email) and email.lower() == own_email,
        message=message,
        files=tail[1:].decode(errors="replace").split("\0", MAX_FILES)[:MAX_FILES] if named else [],
    )
