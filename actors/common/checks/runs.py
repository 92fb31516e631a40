"""Joins a command line, its exit code and its output into the outcome of each check in it."""

import math
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from talkak.actors.common.checks.output import OutputSummary, broke, found_no_tests, plain, read
from talkak.actors.common.checks.runners import CODE_KINDS, LOOKING, REMOTE, Kind, Runner, identify
from talkak.actors.common.shell import Command, unwrap

Outcome = Literal["passed", "failed", "unknown"]
OwnChecks = Mapping[Kind, Sequence[str]]

MAX_CHECKS = 50
MAX_WORDS_CHARACTERS = 500
MAX_OUTPUT_CHARACTERS = 16_000
_TROUBLE = re.compile(r"(?im)(?<![\w/.-])(?<!\b0 )(?<!no )(errors?|fail(ed|ures?)?|fatal|traceback|denied)(?![\w/.-])")
_BANNER = re.compile(r"(?m)^[>$] .*")  # a package manager's echo of its script
_ECHOED_TOOL = r"(?m)^(?:[>$] (?:.*&& )?|uv run |\S*bin/)?(?:{})\b(?!.*Skipped)"
_SHOWN: dict[Kind, re.Pattern[str]] = {
    "lint": re.compile(_ECHOED_TOOL.format("eslint|ruff|flake8|cargo clippy")),
    "types": re.compile(_ECHOED_TOOL.format("tsc|mypy|pyright")),
}
_ERROR_MARKS = (("error TS",), (": error",), (": error:",), ("^error",))
_HASH = re.compile(r"(?:\[[^\]]+ |\.\.)([0-9a-f]{7,64})\b")


@dataclass(frozen=True)
class CheckRun:
    runner: Runner  # `.kind`, `.name`, and `.only`, which is empty for a whole run
    position: int  # among the line's simple commands
    outcome: Outcome
    hidden: bool = False  # the line's exit code does not tell its outcome
    detail: str = ""  # the line of output that tells it
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    words: str = ""  # its own command, without wrappers

    @property
    def commit(self) -> str | None:
        found = _HASH.search(self.detail) if self.runner.kind in ("commit", "push") else None
        return found[1] if found else None


def find_checks(
    commands: Sequence[Command], output: str, exit_code: int | None, own: OwnChecks | None = None
) -> list[CheckRun]:
    """Returns the checks that ran in one command line, in order.

    `exit_code` is None unless the agent told it: a call that succeeded may have left its command running, and one that
    failed may never have started it. `own` holds the starts of a project's own check commands, by kind.
    """
    starts = {kind: [unwrap(shlex.split(text)) for text in texts] for kind, texts in (own or {}).items()}
    named = (
        (position, identify(unwrap(command.argv), starts) or identify(command.argv, {}))
        for position, command in enumerate(commands)
    )
    runners = dict([(position, runner) for position, runner in named if runner][:MAX_CHECKS])
    doers = [position for position, command in enumerate(commands) if not only_looks(command)]
    if not runners and not doers:
        return []
    output = plain(output[-MAX_OUTPUT_CHARACTERS:])
    if not runners:
        # An unknown program that prints a test runner's summary has run tests.
        runner = Runner(commands[doers[-1]].program, "tests", indirect=True)
        summary = read(runner, output)
        # One that prints failures and yet succeeds may only be showing a report.
        may_quote = summary and not summary.ok and exit_code == 0 and not commands[doers[-1]].hidden
        ran_tests = summary and (summary.certain or summary.failed) and not may_quote and runner.name not in REMOTE
        runners = {doers[-1]: runner} if ran_tests else {}
    line = _Line(commands, runners, doers, output, exit_code)
    runs: list[CheckRun] = []
    for position in runners:
        if not (runs and runs[-1].outcome == "failed" and line.needs(position, runs[-1].position)):
            runs += line.runs(position)
    stashed = while_stashed(commands)
    return [run for run in runs if run.position not in stashed or run.runner.kind not in CODE_KINDS]


def stash_steps(commands: Sequence[Command]) -> dict[str, int]:
    """Returns the position of the line's last "push" to git's stash, and that of its last "pop", where it has them."""
    return {
        "pop" if {"pop", "apply"}.intersection(command.argv) else "push": position
        for position, command in enumerate(commands)
        if command.argv[:2] == ("git", "stash") and not {"list", "show", "drop", "clear"}.intersection(command.argv)
    }


def while_stashed(commands: Sequence[Command]) -> range:
    """Returns the positions between a stash and its pop. Commands there run on other code than the agent's."""
    steps = stash_steps(commands)
    return range(steps["push"], steps["pop"]) if len(steps) == 2 else range(0)


def settled(run: CheckRun, later_output: str) -> CheckRun:
    """Returns a run of unknown outcome with the outcome that its log shows, as a later command printed the log."""
    reading = read(run.runner, plain(later_output[-MAX_OUTPUT_CHARACTERS:]))
    return _with(run, reading) if reading else run


class _Line:
    def __init__(
        self, commands: Sequence[Command], runners: dict[int, Runner], doers: list[int], output: str, code: int | None
    ) -> None:
        self._commands, self._doers, self._output, self._code = commands, doers, output, code
        self._runners = runners
        self._readings: dict[int, OutputSummary | None] = {}
        for position, runner in runners.items():
            alike = [
                n for n, other in runners.items() if (other.kind, other.language) == (runner.kind, runner.language)
            ]
            self._readings[position] = read(runner, output, alike.index(position), len(alike))

    def needs(self, later: int, earlier: int) -> bool:
        """True if the later command runs only if the earlier one succeeds."""
        between = self._commands[earlier:later]
        return between[0].then == "&&" and all(command.then in ("&&", "|") for command in between)

    def runs(self, position: int) -> list[CheckRun]:
        command, runner = self._commands[position], self._runners[position]
        words = " ".join(unwrap(command.argv))[:MAX_WORDS_CHARACTERS]
        run = CheckRun(runner, position, "unknown", command.hidden or self._code is None, words=words)
        reading, succeeded = self._readings[position], self._succeeded(position)
        if reading and (reading.certain or succeeded in (None, reading.ok)):
            run = replace(_with(run, reading), hidden=run.hidden or (succeeded is True and not reading.ok))
            if succeeded is False and reading.ok and not reading.passed:
                run = replace(run, outcome="failed")
        elif reading and reading.failed and succeeded and not runner.language:
            run = replace(run, detail=reading.line)
        elif succeeded is not None:
            run = replace(run, outcome="passed" if succeeded else "failed")
        elif complaint := broke(unwrap(command.argv)[0], self._output):
            run = replace(run, outcome="failed", detail=complaint)
        elif errors := self._counted_errors(position):
            run = replace(run, outcome="failed", detail=f"lines with an error: {errors}")
        elif self._no_news(position):
            run = replace(run, outcome="passed")
        uncounted = runner.kind == "tests" and run.outcome == "passed" and run.passed is None
        if uncounted and (nothing := found_no_tests(self._output)):
            run = replace(run, outcome="unknown", detail=nothing)
        if run.outcome != "passed":
            return self._parts(run) if runner.indirect else [run]
        if runner.indirect or runner.kind in ("commit", "push"):
            # A script or a git hook shows which other checks it ran on its way.
            shown = [
                kind
                for kind, names in _SHOWN.items()
                if kind not in (runner.kind, *runner.also) and names.search(self._output)
            ]
            if all(other.kind != "tests" for other in self._runners.values()) and "tests" not in runner.also:
                tests = read(Runner("", "tests"), self._output)
                if tests and tests.ok and tests.passed:
                    shown.append("tests")
            run = replace(run, runner=replace(runner, also=(*runner.also, *shown)))
        return [run]

    def _parts(self, run: CheckRun) -> list[CheckRun]:
        """A target that runs several kinds of check may have failed in any of them."""
        if run.runner.kind != "tests" or not run.runner.also:
            return [run]
        parts = [replace(run.runner, kind=kind, also=()) for kind in CODE_KINDS if kind in run.runner.also]
        found = [_with(replace(run, runner=part), seen) for part in parts if (seen := read(part, self._output))]
        explained = not self._readings[run.position] and any(part.outcome == "failed" for part in found)
        return found if explained else [*found, run]

    def _succeeded(self, position: int) -> bool | None:
        """Tells whether this command itself exited with 0. Returns None if that cannot be known."""
        command = self._commands[position]
        if not command.hidden and self._code == 0:
            return True
        if any(later > position and self._readings[later] and self.needs(later, position) for later in self._runners):
            return True
        if not command.hidden and self._code and self._doers in ([], [position]):
            return False
        if not command.hidden and self._code and position == self._doers[-1] and self._others_passed(position):
            return False
        return self._echoed(position)

    def _others_passed(self, position: int) -> bool:
        before = [n for n in self._doers if n < position and self.needs(position, n)]
        return all((reading := self._readings.get(n)) and reading.ok for n in before)

    def _echoed(self, position: int) -> bool | None:
        """Reads `check; echo "exit $?"`, `check && echo ok` and `check || echo failed`."""
        end = position
        while self._commands[end].then == "|" and end + 1 < len(self._commands):
            end += 1
        if end + 1 == len(self._commands) or self._commands[end + 1].program != "echo":
            return None
        words, joint = " ".join(self._commands[end + 1].argv[1:]), self._commands[end].then
        status = r"\$\{?(?:PIPESTATUS\[0\]|pipestatus\[1\])\}?" + (r"|\$\?" if end == position else "")
        if len(parts := re.split(status, words)) == 2:
            found = re.findall(rf"(?m)^{re.escape(parts[0])}(\d+){re.escape(parts[1])}$", self._output)
            return found[-1] == "0" if found else None
        if end == position and joint in ("&&", "||") and words and "$" not in words and self._code is not None:
            return (words in self._output.splitlines()) == (joint == "&&")
        return None

    def _counted_errors(self, position: int) -> int:
        """Reads `tsc | grep -c "error TS"`, where the pattern fits nothing but a compiler's errors."""
        piped = [later.argv for later in self._commands if self._commands[position] in later.fed_by]
        counts = any(argv[1:2] == ("-c",) and argv[2:] in _ERROR_MARKS for argv in piped)
        number = re.fullmatch(r"\d{1,9}", self._output.strip())
        return int(number[0]) if counts and number else 0

    def _no_news(self, position: int) -> bool:
        """True if a complaint of this command would be in the output, and there is none."""
        command = self._commands[position]
        filters = [later for later in self._commands[position:] if command in later.fed_by]
        shown = any(set(command.writes) & set(later.argv) for later in self._commands[position + 1 :])
        if self._code is None or command.then == "&" or (command.writes and not shown):
            return False
        if self._code and not command.hidden:
            return False
        runner, heard = self._runners[position], _BANNER.sub("", self._output).strip()
        searches = [later.text for later in filters if later.program in ("grep", "egrep", "rg", "wc")]
        if searches:
            return heard in ("", "0") and not re.search(r"(?i)pass|\bok\b|success", " ".join(searches))
        cuts = [later for later in filters if later.program in ("head", "tail")]
        room = min((int(n) for cut in cuts for n in re.findall(r"\b\d{1,6}\b", cut.text) or ["10"]), default=math.inf)
        if room < 3 or runner.kind == "tests":
            return room >= 3 and runner.language == "java" and bool(filters) and not heard
        # A build that fails says so in its last lines; other checks may end on anything.
        tail_of_build = runner.kind == "build" and all(cut.program == "tail" for cut in cuts)
        if heard and len(self._output.splitlines()) >= room and not tail_of_build and len(self._runners) == 1:
            return False
        return any(reading and not reading.ok for reading in self._readings.values()) or not _TROUBLE.search(heard)


def only_looks(command: Command) -> bool:
    looks_at_git = command.program == "git" and not {"commit", "push", "pull", "merge", "rebase"} & set(command.argv)
    return command.program in LOOKING or looks_at_git or command.program in ("sed", "awk", "find", "gh")


def _with(run: CheckRun, reading: OutputSummary) -> CheckRun:
    outcome: Outcome = "passed" if reading.ok else "failed"
    return replace(
        run, outcome=outcome, detail=reading.line, passed=reading.passed, failed=reading.failed, skipped=reading.skipped
    )
