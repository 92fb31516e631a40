"""What claims are checked against: the runs in a session's command lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from talkak.actors.common.checks.output import plain
from talkak.actors.common.checks.runners import Runner
from talkak.actors.common.checks.runs import CheckRun, OwnChecks, find_checks, only_looks, stash_steps, while_stashed
from talkak.actors.common.shell import Command, TooComplex
from talkak.actors.gatekeeper.receipts.runs.line_steps import folder_of, may_write, only_reformats, parse_line
from talkak.actors.gatekeeper.receipts.runs.possible_checks import shows_a_report
from talkak.proto.messages.activity import Activity

KEPT_OUTPUT_CHARACTERS = 2000
KEPT_COMMAND_CHARACTERS = 1000
STATUS = "git status"

_MAY_CHECK = re.compile(r"(?i)test|build|lint|diagnos|browser|playwright|chrome|agent|^task$|output$")
_HOUSEKEEPING = {"rm", "mv", "cp", "touch", "chmod", "ln", "patch", "perl", "kill", "pip", "pip3", "tar", "unzip"}
_HOUSEKEEPING |= {"pkill", "pgrep", "killall", "lsof"}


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
    folder: str = ""  # where it ran, after any `cd`; empty if unknown
    started_at: float | None = None  # of its command line, which ended at `at`
    writes_before: bool = False  # it, or an earlier step of its line, may have changed files
    writes_after: bool = False  # a later step may have
    only_looks: bool = False  # it ran nothing, but may have shown a result, as a log, a forge or another tool does

    @property
    def kind(self) -> str:
        return self.check.runner.kind if self.check else ""


@dataclass(frozen=True)
class CommandEffects:
    runs: list[Run]
    writer: Moment | None = None  # the line's first step that may change files
    reformats: bool = False  # True if every step that may change files only reformats
    stash: str = ""  # "push" or "pop", if the line does one without the other
    only_looks: bool = False
    commands: Sequence[Command] = ()


def tail(output: str) -> str:
    return plain(output[-2 * KEPT_OUTPUT_CHARACTERS :])[-KEPT_OUTPUT_CHARACTERS:]


def read_command(activity: Activity, own: OwnChecks) -> CommandEffects:
    try:
        commands = parse_line(activity.text, activity.cwd)
    except TooComplex:
        return CommandEffects([], Moment(activity.number))
    checks = {check.position: check for check in find_checks(commands, activity.output, activity.exit_code, own)}
    checks |= _shown_by_status(commands, activity.output)
    stashes, stashed = stash_steps(commands), while_stashed(commands)
    tried = [n for n, command in enumerate(commands) if _tries_something(command) and n not in stashed]
    line, output = activity.text[:KEPT_COMMAND_CHARACTERS], tail(activity.output)
    writers = [position for position, command in enumerate(commands) if may_write(command, checks.get(position))]
    editors = [position for position in writers if not only_reformats(commands[position])]
    runs = [
        Run(
            *(Moment(activity.number, position), activity.at, line, activity.exit_code, output, checks.get(position)),
            folder=folder_of(commands[min(position, len(commands) - 1)]),
            started_at=activity.started_at,
            writes_before=any(writer <= position for writer in writers),
            writes_after=any(writer > position for writer in writers),
        )
        for position in sorted(checks) or tried[-1:]
    ]
    if not runs and shows_a_report(commands, output):
        runs = [_look(activity, line, output)]
    # What a pop brings back is no change, so a line with a stash has no writer.
    return CommandEffects(
        runs,
        Moment(activity.number, (editors or writers)[0]) if writers and not stashes else None,
        not editors,
        next(iter(stashes)) if len(stashes) == 1 else "",
        all(map(only_looks, commands)),
        commands,
    )


def read_tool(activity: Activity) -> CommandEffects | None:
    """A tool other than the shell may run a check, as an editor's or a browser's does, or have a subagent run it."""
    if activity.kind != "tool_ended" or not _MAY_CHECK.search(activity.tool):
        return None
    return CommandEffects([_look(activity, activity.tool, tail(activity.output))])


def _look(activity: Activity, line: str, output: str) -> Run:
    return Run(
        Moment(activity.number),
        activity.at,
        line,
        None,
        output,
        None,
        activity.cwd,
        activity.started_at,
        only_looks=True,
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


def _tries_something(command: Command) -> bool:
    installs = {"install", "add", "sync"}.intersection(command.argv[1:3])
    return not (only_looks(command) or installs or command.program in _HOUSEKEEPING or command.program == "git")
