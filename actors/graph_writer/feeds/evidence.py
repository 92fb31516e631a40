"""Resolves what a claim cites: the commit exists, the path exists inside a grant, the command ran in that session."""

import asyncio
import contextlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from talkak.actors.common.checkouts import checkouts_under, no_climbing
from talkak.actors.common.git import GitFailed, git
from talkak.actors.common.masking import mask_command
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.staleness import CHANGED_UNSEEN, FOLDER, digest
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import NotFound
from talkak.proto.messages.activity import ActivityList
from talkak.proto.messages.graph import Citation, Evidence, Source
from talkak.proto.messages.record import OriginFind
from talkak.proto.messages.workspace import GrantFind

CLOCK_SLACK_SECONDS = 0.05
_LINES = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?|::.+)$")


@dataclass(frozen=True)
class Teller:
    """Who states a fact, where and when."""

    project: str
    source: Source
    at: float
    session: str | None
    cwd: str | None
    live: bool = False  # the fact came by a request, so the transcript may lag behind the hooks
    watched: bool = False  # Talkak had the project by then, so a file's time says whether it changed since


@dataclass
class Resolution:
    found: dict[str, str | None] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def evidence(self, teller: Teller) -> Evidence:
        return Evidence(source=teller.source, session=teller.session, **self.found)


async def resolve(actor: Actor, file_names: FileNames, teller: Teller, cited: Citation) -> Resolution:
    resolution = Resolution(cited.model_dump(exclude_none=True))
    for text, find in ((cited.commit, _commit), (cited.path, _path), (cited.command, _command)):
        try:
            resolution.found |= await find(actor, file_names, teller, text) if text else {}
        except NotFound as missing:
            resolution.problems.append(str(missing))
    return resolution


async def _commit(_: Actor, file_names: FileNames, __: Teller, text: str) -> dict[str, str | None]:
    if not re.fullmatch(r"[0-9a-fA-F]{7,64}", text):
        raise NotFound(f"{text!r} is not a commit's hash of 7 or more digits.")
    for repo in (repo for folder in file_names.folders for repo in checkouts_under(Path(folder))):
        with contextlib.suppress(GitFailed):
            found = (
                await git(repo, "rev-parse", "--verify", "-q", f"{text}^{{commit}}", env=no_climbing(repo))
            ).strip()
            if found.startswith(text.lower()):  # otherwise git found a branch with such a name
                return {"commit": found, "repo": str(repo)}
    raise NotFound(f"No repo of this project has the commit {text}.")


async def _path(actor: Actor, file_names: FileNames, teller: Teller, text: str) -> dict[str, str | None]:
    bases = [*filter(None, [teller.cwd]), *file_names.folders]
    spellings = [] if "\0" in text else dict.fromkeys((text, _LINES.sub("", text) or text))
    paths = [os.path.realpath(Path(base, spelling)) for spelling in spellings for base in bases]
    paths = [path for path in paths if path.encode(errors="replace").decode() == path]
    owners = (await actor.call(GrantFind(paths=paths))).projects
    granted = [path for path, owner in zip(paths, owners, strict=True) if owner == teller.project]
    for path in granted:
        if seen := await asyncio.to_thread(digest, path):
            if teller.watched and seen != FOLDER and Path(path).stat().st_mtime > teller.at + CLOCK_SLACK_SECONDS:
                seen = CHANGED_UNSEEN
            name = file_names.folder_name(path) if seen == FOLDER else file_names.name(path)
            return {"path": name or path, "file": path, "digest": seen}
    raise NotFound(f"The path {text} {'does not exist' if granted else 'is outside the folders of this project'}.")


async def _command(actor: Actor, _: FileNames, teller: Teller, text: str) -> dict[str, str | None]:
    if not teller.session:
        raise NotFound("A command is evidence only within the session that ran it.")
    cited = mask_command(text.strip("`").removeprefix("$ ").strip())
    if teller.live:
        seen = await actor.call(ActivityList(session=teller.session, kinds=["command"], limit=10_000))
        for activity in reversed(seen.activities):
            if ran(cited, activity.text):
                return {"command": activity.text, "outcome": _outcome(activity.exit_code)}
    word = max(re.findall(r"\w+", cited) or [cited], key=len)
    found = await actor.call(
        OriginFind(kind="command", session=teller.session, containing=word, until=teller.at + 0.001, limit=200)
    )
    for entry in (origin.entry for origin in found.origins):
        if entry.outcome in ("ok", "failed") and ran(cited, entry.text):
            return {"command": entry.text, "outcome": _outcome(entry.exit_code)}
    raise NotFound(f"The command `{cited}` did not run in this session.")


def ran(cited: str, line: str) -> bool:
    """Whether `line` is the cited command, or has it as a step with at most some options added."""
    from talkak.actors.common.shell import TooComplex, parse, unwrap

    if cited.split() == line.split():
        return True
    try:
        wanted, steps = ([unwrap(command.argv) for command in parse(text)] for text in (cited, line))
    except TooComplex:
        return False

    def same(step: tuple[str, ...], words: tuple[str, ...]) -> bool:
        added = step[len(words) :]
        harmless = all(word.startswith("-") and word not in ("--help", "--version") for word in added)
        return bool(words) and step[: len(words)] == words and harmless

    return bool(wanted) and all(any(same(step, words) for step in steps) for words in wanted)


def _outcome(exit_code: int | None) -> str:
    return "ran" if exit_code is None else f"exit {exit_code}"
