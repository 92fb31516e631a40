"""Where each step of a command line runs, and which steps may change files."""

import os
import re

from talkak.actors.common.checks.runners import LOOKING
from talkak.actors.common.checks.runs import CheckRun
from talkak.actors.common.shell import Command, parse, unwrap

_KEEPS_MEANING = re.compile(
    r"(?:ruff|black|isort|prettier|eslint|biome|gofmt|goimports|rustfmt|chmod)\b|.*\b(?:fmt|format)\b"
)


def parse_line(line: str, cwd: str) -> list[Command]:
    """Raises `TooComplex`."""
    return parse(line, cwd)


def folder_of(command: Command) -> str:
    """Empty if only the running shell knew."""
    return os.path.normpath(command.cwd) if command.cwd else ""


def only_reformats(command: Command) -> bool:
    return bool(_KEEPS_MEANING.match(" ".join(unwrap(command.argv)[:3])))


def may_write(command: Command, check: CheckRun | None) -> bool:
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
