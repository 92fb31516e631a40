"""What claims are checked against: the runs of a session, and the changes to its working tree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from talkak.actors.agents.manifest import vendors
from talkak.actors.common.checks.output import plain
from talkak.actors.common.checks.runners import LOOKING, Runner
from talkak.actors.common.checks.runs import CheckRun, OwnChecks, find_checks, only_looks, stash_steps, while_stashed
from talkak.actors.common.shell import Command, TooComplex, parse, unwrap
from talkak.proto.messages.activity import Activity

KEPT_OUTPUT_CHARACTERS = 2000
KEPT_COMMAND_CHARACTERS = 1000
STATUS = "git status"

_AGENT_FOLDERS = "|".join(re.escape(folder) for vendor in vendors() for folder in vendor.config_folders)
_NOT_SOURCE = re.compile(
    r"(?i)(?:.*/)?(?:(?!requirements|constraints|CMakeLists)[^/]*\.(?:md|mdx|markdown|rst|adoc|txt|log|png|jpe?g|gif|svg|pdf)"
    r"|(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|CODEOWNERS)(?:-\w+)?|\.git(?:ignore|attributes)|.*\.example|mkdocs\.yml)"
    rf"|(?:docs?|\.github|{_AGENT_FOLDERS}|\.vscode|\.idea|tmp|temp|scratch)/.*"
    r"|(?:tmp|temp|scratch|debug|repro)(?:[_.-][^/]*)?"
)
_KEEPS_MEANING = re.compile(
    r"(?:ruff|black|isort|prettier|eslint|biome|gofmt|goimports|rustfmt|chmod)\b|.*\b(?:fmt|format)\b"
)
_HOUSEKEEPING = {"rm", "mv", "cp", "touch", "chmod", "ln", "patch", "perl", "kill", "pip", "pip3", "tar", "unzip"}


class Moment(NamedTuple):
    """Orders events: the number of an activity, then the place in its command line."""

    number: int
    position: int = 0


@dataclass(frozen=True)
class Run:
    """A check or, if `check` is None, some other program that may have tried the work out."""

    moment: Moment
    at: float
    command: str
    exit_code: int | None
    output: str
    check: CheckRun | None


@dataclass(frozen=True)
class TreeChange:
    moment: Moment
    path: str  # from the top of the tree
    session: str
    matters: bool  # True if it can change a check's outcome, unlike a document or a formatter's work


@dataclass(frozen=True)
class CommandEffects:
    runs: list[Run]
    writer: Moment | None = None  # the line's first step that may change files
    reformats: bool = False  # True if every step that may change files only reformats
    stash: str = ""  # "push" or "pop", if the line does one without the other
    only_looks: bool = False


def is_source(path: str) -> bool:
    """`path` is from the top of the tree."""
    return not _NOT_SOURCE.fullmatch(path)


def tail(output: str) -> str:
    return plain(output[-2 * KEPT_OUTPUT_CHARACTERS :])[-KEPT_OUTPUT_CHARACTERS:]


def changed_since(run: Run, changes: Sequence[TreeChange]) -> list[str]:
    return list(dict.fromkeys(change.path for change in changes if change.matters and change.moment > run.moment))


def read_command(activity: Activity, own: OwnChecks) -> CommandEffects:
    try:
        commands = parse(activity.text)
    except TooComplex:
        return CommandEffects([], Moment(activity.number))
    checks = {check.position: check for check in find_checks(commands, activity.output, activity.exit_code, own)}
    checks |= _shown_by_status(commands, activity.output)
    stashes, stashed = stash_steps(commands), while_stashed(commands)
    tried = [n for n, command in enumerate(commands) if _tries_something(command) and n not in stashed]
    line, output = activity.text[:KEPT_COMMAND_CHARACTERS], tail(activity.output)
    runs = [
        Run(Moment(activity.number, position), activity.at, line, activity.exit_code, output, checks.get(position))
        for position in sorted(checks) or tried[-1:]
    ]
    writers = [position for position, command in enumerate(commands) if _may_write(command, checks.get(position))]
    editors = [n for n in writers if not _KEEPS_MEANING.match(" ".join(unwrap(commands[n].argv)[:3]))]
    # What a pop brings back is no change, so a line with a stash has no writer.
    return CommandEffects(
        runs,
        Moment(activity.number, (editors or writers)[0]) if writers and not stashes else None,
        not editors,
        next(iter(stashes)) if len(stashes) == 1 else "",
        all(map(only_looks, commands)),
    )


def _shown_by_status(commands: Sequence[Command], output: str) -> dict[int, CheckRun]:
    """A clean `git status` bears out "it is committed" and "it is pushed", whoever did that."""
    if "working tree clean" not in output or not any(command.argv[:2] == ("git", "status") for command in commands):
        return {}
    end = len(commands)
    shown = {end: CheckRun(Runner(STATUS, "commit"), end, "passed", detail="working tree clean")}
    if "Your branch is up to date with" in output:
        shown[end + 1] = CheckRun(Runner(STATUS, "push"), end + 1, "passed", detail="up to date with the remote")
    return shown


def _may_write(command: Command, check: CheckRun | None) -> bool:
    if check:
        return check.runner.kind == "lint" or command.argv[1:2] in (("cherry-pick",), ("revert",))
    if any(target != "/dev/null" for target in command.writes) or command.program == "tee":
        return True
    if command.program == "git":
        return not {"status", "diff", "log", "show", "add", "branch", "fetch", "rev-parse", "tag"} & set(
            command.argv[:4]
        )
    if command.program in ("sed", "find"):
        return any(word.startswith(("-i", "--in-place", "-Ei", "-exec", "-delete")) for word in command.argv)
    return command.program not in LOOKING


def _tries_something(command: Command) -> bool:
    installs = {"install", "add", "sync"}.intersection(command.argv[1:3])
    return not (only_looks(command) or installs or command.program in _HOUSEKEEPING or command.program == "git")
