"""Finds the whole-suite command that the record has seen pass most often."""

import asyncio
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from talkak.actors.common.checks.runs import OwnChecks, find_checks
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.common.masking import MASK
from talkak.actors.common.shell import Command, TooComplex, parse
from talkak.actors.runtime.actor import Actor
from talkak.proto import config
from talkak.proto.messages.checks import Suggestion
from talkak.proto.messages.record import Entry, OriginFind
from talkak.proto.messages.workspace import Project, Workspace
from talkak.proto.settings.receipts import ReceiptSettings

READ_COMMANDS = 3000
MAX_LINE_CHARACTERS = 2000
# These rewrite what the tests expect, or never end.
_NO_CHECK = re.compile(r"-u|--update\S*|--\S*snapshot-update|--watch(?:All)?")
# A mask or a variable has no value here, and a control character could hide words from the user who accepts them.
_UNUSABLE = re.compile(rf"{re.escape(MASK)}|[$`\x00-\x1f\x7f]")
_GLOB = re.compile(r"[\w./*-]+")


async def suggest(actor: Actor, workspace: Workspace, project: Project) -> Suggestion:
    origins = (await actor.call(OriginFind(kind="command", project=project.id, limit=READ_COMMANDS))).origins
    own = config.load(actor.home, ReceiptSettings, (project.name, project.id)).runners
    return await asyncio.to_thread(most_passed, [o.entry for o in origins], GrantedFolders.of(workspace), own)


def most_passed(entries: Iterable[Entry], granted: GrantedFolders, own: OwnChecks) -> Suggestion:
    """Of two that passed as often, the one that comes first in `entries` wins."""
    counts = Counter(command for entry in entries for command in _passed_suites(entry, granted, own))
    return next((Suggestion(command=text, passes=count) for text, count in counts.most_common(1)), Suggestion())


def _passed_suites(entry: Entry, granted: GrantedFolders, own: OwnChecks) -> Iterator[str]:
    if len(entry.text) > MAX_LINE_CHARACTERS or entry.outcome not in ("ok", "failed"):
        return
    try:
        commands = parse(entry.text, entry.cwd)
    except TooComplex:
        return
    for run in find_checks(commands, entry.output, entry.exit_code, own):
        whole = run.runner.kind == "tests" and not run.runner.only and not run.runner.packages
        if whole and run.outcome == "passed" and run.passed != 0:
            text = _on_its_own(commands[: run.position + 1], entry.cwd, granted)
            if text and not _UNUSABLE.search(text):
                yield text


def _on_its_own(commands: list[Command], began_in: str, granted: GrantedFolders) -> str:
    """The last of the commands, as it would be typed at the top of any copy of its tree."""
    *earlier, command = commands
    if not command.cwd or any(map(_NO_CHECK.fullmatch, command.argv[1:])):
        return ""
    top = granted.root(command.cwd)
    if not Path(command.cwd).is_dir():  # a worktree that has been removed since
        top = began_in if Path(command.cwd).is_relative_to(began_in) and not top else command.cwd
    if not top:
        return ""

    def quoted(word: str) -> str:
        relative = "." if word == command.cwd else word.replace(f"{command.cwd}/", "./")
        return relative if _GLOB.fullmatch(relative) else shlex.quote(relative)

    inside = Path(command.cwd).resolve().relative_to(Path(top).resolve())
    steps = [f"cd {shlex.quote(str(inside))}"] if inside.parts else []
    for step in earlier:
        if step.program in ("source", ".") and step.argv[-1].endswith("/activate") and step.cwd == command.cwd:
            steps.append(f"source {quoted(step.argv[-1])}")
    variables = [f"{name}={quoted(value)}" for name, value in command.env.items()]
    return " && ".join([*steps, " ".join([*variables, *map(quoted, command.argv)])])
