"""Which files a tool can have changed, from what the agent told of it."""

import os
import re
import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

from talkak.actors.common.checks.runners import LOOKING, identify
from talkak.actors.common.shell import Command, TooComplex, parse, unwrap

# Beyond the files that it names: none; those that a test run leaves behind; or any.
Extent = Literal["named", "generated", "any"]

MAX_NAMES = 200
_WRITE_OPERANDS = {"rm", "rmdir", "mv", "cp", "ln", "touch", "chmod", "tee", "truncate"}
_SED_IN_PLACE, _SED_WRITES = re.compile(r"-[a-zA-Z]*i|--in-place"), re.compile(r"(?:^|[;{/\d$gp])\s*[wW] +\S")
_MOVES = re.compile(r"(?i)(?<![a-z])(?:mv|move|rename)|--remove-source")
_GIT_READS = {"status", "diff", "log", "show", "add", "branch", "fetch", "push", "rev-parse", "tag", "blame", "grep"}
_WAITS = {"wait", "read", "seq", "false", "break", "continue", "[[", "kill"}
_UPDATES = re.compile(r"-u|--?[\w-]*(?:update|fix|write|accept|bless|regen|record|snapshot)[\w=-]*")


class Reach(NamedTuple):
    extent: Extent = "named"
    paths: tuple[str, ...] = ()  # files and folders
    names: tuple[int, ...] = ()  # the `name_key` of each file name in its text
    moves: bool = False  # it may bring in a file that then exists nowhere else

    @property
    def is_empty(self) -> bool:
        return self.extent == "named" and not self.paths


def name_key(name: str) -> int:
    """A number, so that no text of a command is stored here."""
    return zlib.crc32(os.fsencode(name))


def real_path(folder: str, path: str) -> str:
    return os.path.realpath(os.path.join(folder, path).replace("\0", ""))  # noqa: PTH118


def anything(text: str) -> Reach:
    words = dict.fromkeys(re.findall(r"[\w@+-]*[\w.@+-]*\w", text[:20_000]))
    return Reach("any", names=tuple(map(name_key, list(words)[:MAX_NAMES])), moves=bool(_MOVES.search(text)))


def of_command(line: str, cwd: str) -> Reach:
    try:
        commands = parse(line)
    except TooComplex:
        return anything(line)
    paths, extents = [], set()
    for command in commands:
        extent, named = _of_step(command)
        named = [word for word in (*named, *command.writes) if word != "/dev/null"]
        if named and (command.cwd is None or any(re.search(r"[*?\[{$`~]", word) for word in named)):
            extent = "any"
        folder = real_path(cwd, command.cwd or "")
        # A link may be written through, or replaced.
        paths += [path for word in named for path in (real_path(folder, word), os.path.normpath(f"{folder}/{word}"))]
        extents.add(extent)
    reach = anything(line) if "any" in extents else Reach("generated" if "generated" in extents else "named")
    return reach._replace(paths=tuple(dict.fromkeys(paths)), moves=bool(_MOVES.search(line)))


def _writes_by_option(program: str, arguments: Sequence[str]) -> bool:
    """For a program that mostly only reads."""
    if program == "sed":
        return any(map(_SED_WRITES.search, arguments))
    return any(word.startswith("--output") or (word[:2] == "-o" and program in ("sort", "tree")) for word in arguments)


def _of_step(command: Command) -> tuple[Extent, list[str]]:
    program, arguments = command.program, command.argv[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    if _writes_by_option(program, arguments) or (program == "uniq" and len(operands) > 1):
        return "any", []
    if program == "sed" and not any(map(_SED_IN_PLACE.match, arguments)):
        return "named", []
    if program in _WRITE_OPERANDS or program == "sed":
        if program in ("cp", "ln") and not any(re.match(r"-\w*t|--target", word) for word in arguments):
            operands = operands[-1:]
        return "any" if "xargs" in command.wrappers else "named", operands
    if program == "find":
        return "any" if any(
            word.startswith(("-exec", "-ok", "-delete", "-fprint")) for word in arguments
        ) else "named", []
    reads = program in LOOKING and program not in ("source", ".")
    if reads or program in _WAITS or (program == "git" and arguments and arguments[0] in _GIT_READS):
        return "named", []
    runner = identify(unwrap(command.argv), {})
    tests = runner and runner.kind == "tests" and not any(map(_UPDATES.fullmatch, arguments))
    return "generated" if tests else "any", []
