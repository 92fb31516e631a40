"""Decides whether a run that has ended is a pass, from its command, its exit code and its output."""

import re
import signal
from typing import NamedTuple

from talkak.actors.common.checks.output import plain, read
from talkak.actors.common.checks.runners import CODE_KINDS, NO_RUN, Runner
from talkak.actors.common.checks.runs import MAX_OUTPUT_CHARACTERS, CheckRun, OwnChecks, find_checks, only_looks
from talkak.actors.common.shell import Command, Fate, TooComplex, parse
from talkak.actors.tasks.checks.process import STRICT
from talkak.proto.messages.checks import Outcome
from talkak.proto.messages.receipts import ClaimKind

# How runners that exit with 0 say that they found nothing to run.
_NONE_RAN = re.compile(
    r"(?im)^[^\w\n]*(?:\[\w+\] |warning: )?(?:no tests? (?:files )?(?:ran|found|were found|to run|executed|defined"
    r"|is available|match)|there are no tests to run|tests are skipped|executed 0 (?:tests|of)|1\.\.0\b|0 specs,"
    r"|no specs found|Task \S*:test (?:NO-SOURCE|SKIPPED))|\[no test files\]|\[no tests to run\]"
)
_SOME_RAN = re.compile(
    r"(?m)\b[1-9]\d* pass(?:ed|ing)?\b|^[#ℹ] pass +[1-9]|^ok[ \t]+[^\s|]+[ \t](?!.*\[no tests to run\])"
    r"|^> Task \S*:test(?: UP-TO-DATE| FROM-CACHE)?$|Executed [1-9]\d* tests?|^OK \([1-9]"
    r"|Tests run: ([1-9]\d*),(?!.*Skipped: \1\b)"
)
_ANY_TESTS = Runner("", "tests", indirect=True)
_NOT_INSTALLED = re.compile(r"(?m)^\S+: (?:line )?\d+: \S+: (?:command )?not found$")
_COMPARING = ("test", "[", "grep", "diff")
_TOO_COMPLEX = "Talkak cannot tell whether the check hides a failure, as {}."
_SIGNALS = {128 + number: number.name for number in signal.Signals}


class Judgement(NamedTuple):
    outcome: Outcome
    reason: str
    kind: ClaimKind = "work"
    summary: str = ""


def hidden_failure(command: str) -> str:
    """Why the command is no check, whatever it prints. Nothing if that is not certain."""
    try:
        return _hidden_failure(_commands(command))
    except TooComplex as error:
        return _TOO_COMPLEX.format(error)


def judge(command: str, exit_code: int, output: str, own: OwnChecks | None = None) -> Judgement:
    try:
        commands = _commands(command)
    except TooComplex as error:
        return Judgement("unclear", _TOO_COMPLEX.format(error))
    runs = [run for run in find_checks(commands, output, exit_code, own) if run.runner.kind in CODE_KINDS]
    if not runs and (seen := read(_ANY_TESTS, plain(output[-MAX_OUTPUT_CHARACTERS:]))) and seen.certain:
        # An unknown program that prints a test runner's summary has run tests.
        runs = [CheckRun(_ANY_TESTS, 0, "passed" if seen.ok else "failed", False, seen.line, seen.passed, seen.failed)]
    tests = [run for run in runs if run.runner.kind == "tests"]
    kind: ClaimKind = (tests or runs)[0].runner.kind if runs else "work"
    failed = [run for run in runs if run.outcome == "failed"]
    summary = next((run.detail for run in (*failed, *tests, *runs) if run.detail), "") or f"exit {exit_code}"
    outcome, reason = _outcome(commands, runs, exit_code, plain(output), summary)
    return Judgement(outcome, reason, kind, summary)


def _commands(command: str) -> list[Command]:
    """A step that the check's own condition leaves out hides nothing."""
    return [step._replace(hidden=step.fate != Fate.COUNTS) for step in parse(STRICT + command)]


def _deciding(commands: list[Command]) -> list[Command]:
    doers = [command for command in commands if not only_looks(command)]
    return doers or [command for command in commands if command.program in _COMPARING]


def _hidden_failure(commands: list[Command]) -> str:
    for command in commands:
        compares = command.program in _COMPARING and command.then != "&&"  # before && it is a condition
        if command.fate == Fate.OVERRUN and (compares or not only_looks(command)):
            return (
                f"The check would go on if `{command.text}` failed, as `set -e` does not act there. Join all of its "
                "steps with `&&`, or give each a line of its own, with `|| exit 1` after one that starts with `!`."
            )
    if (deciding := _deciding(commands)) and all(command.fate == Fate.EXCUSED for command in deciding):
        return f"The check would exit with 0 even if `{deciding[-1].text}` failed. Take out the `||` after it."
    return ""


def _outcome(
    commands: list[Command], runs: list[CheckRun], exit_code: int, output: str, summary: str
) -> tuple[Outcome, str]:
    if exit_code in (126, 127):
        return "not_run", f"The check exited with {exit_code}: a program is not installed, or cannot be run."
    if exit_code in _SIGNALS:
        return "killed", f"The check was ended by {_SIGNALS[exit_code]}."
    doers = [command for command in commands if not only_looks(command)]
    if _ran_no_tests(doers, runs, exit_code, output):
        return "no_tests", "The check ran no tests."
    if exit_code:
        return "failed", f"The check failed ({summary})."
    if any(run.outcome == "failed" for run in runs):
        return "failed", f"The check exited with 0, but its output shows a failure ({summary})."
    if sign := _sign_of_failure(runs, output):
        return "unclear", f"The check exited with 0, but its output suggests a failure ({sign})."
    if objection := _hidden_failure(commands):
        return "unclear", objection
    hidden, deciding = [run.words for run in runs if run.outcome == "unknown"], _deciding(commands)
    if not runs and deciding and all(command.hidden for command in deciding):
        hidden = [deciding[-1].text]
    if hidden:
        return "unclear", f"The check may exit with 0 even if `{hidden[0]}` fails. Change it in your settings."
    return "passed", f"The check passed ({summary})."


def _sign_of_failure(runs: list[CheckRun], output: str) -> str:
    """A script or a target may drop the exit code of a runner that prints no summary, or that is not installed."""
    for runner in [run.runner for run in runs if run.runner.indirect and not run.passed] if runs else [_ANY_TESTS]:
        if runner.kind != "tests":
            continue
        if (seen := read(runner, output[-MAX_OUTPUT_CHARACTERS:])) and not seen.ok:
            return seen.line
        if not seen and (missing := _NOT_INSTALLED.search(output)):
            return missing[0]
    return ""


def _ran_no_tests(doers: list[Command], runs: list[CheckRun], exit_code: int, output: str) -> bool:
    tests = [run for run in runs if run.runner.kind == "tests"]
    if any(run.passed or run.failed for run in tests) or _SOME_RAN.search(output):
        return False
    if exit_code:
        return any(run.passed == 0 and _NONE_RAN.search(run.detail) for run in tests)
    only_lists = bool(doers) and all(NO_RUN.intersection(command.argv) for command in doers)
    return only_lists or any(run.passed == 0 for run in tests) or bool(_NONE_RAN.search(output))
