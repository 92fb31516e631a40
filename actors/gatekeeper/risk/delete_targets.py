"""The paths that a command deletes, as they are written."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from talkak.actors.common.shell import Command
from talkak.actors.common.shell.wrappers import program_name
from talkak.actors.gatekeeper.risk.arguments import split
from talkak.actors.gatekeeper.risk.names import is_data_file

_FIND_FILTERS = {"-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-empty", "-mtime", "-mmin", "-newer"}
_RSYNC_VALUED = """-e -f -T --rsh --filter --exclude --include --exclude-from --include-from --files-from --rsync-path
    --chmod --chown --port --timeout --bwlimit --link-dest --log-file"""
_UNKNOWN = "$input"


class Target(NamedTuple):
    path: str
    names: Sequence[str] = ()  # if given, only what has such a name goes from below the path
    recursive: bool = True
    remote: bool = False


def targets(command: Command, argv: Sequence[str]) -> Iterator[Target]:
    for target in _written(command, argv):
        yield from (target._replace(path=path) for path in _expand_braces(target.path) if path)


def replaced_by_template(program: str, arguments: Sequence[str]) -> Target | None:
    """As in `cp .env.example .env`, a step of set-up that takes the keys of a project which is set up already."""
    options, operands = split(arguments) if program == "cp" else (set(), [])
    if len(operands) != 2 or options & {"-n", "-i", "-b", "-u", "--no-clobber", "--update", "--backup"}:
        return None
    from_template = operands[0].endswith((".example", ".sample", ".template", ".dist"))
    return Target(operands[1], recursive=False) if from_template and is_data_file(operands[1]) else None


def _written(command: Command, argv: Sequence[str]) -> Iterator[Target]:
    program = program_name(argv[0])
    if program == "find" and ("-delete" in argv or ({"-exec", "-execdir"} & {*argv} and {"rm", "/bin/rm"} & {*argv})):
        yield from _found(argv)
    elif program == "rsync":
        yield from _mirrored(argv)
    elif program in ("rm", "rimraf", "unlink"):
        options, operands = split(argv[1:])
        finders = [other for other in (*command.fed_by, *command.uses) if other.program == "find"]
        from_input = "xargs" in command.wrappers
        if from_input and finders:
            yield from _found(finders[0].argv)
        elif program == "rimraf" or options & {"-r", "-R", "--recursive"}:
            if from_input:
                placed = [operand.replace("{}", _UNKNOWN) for operand in operands]
                operands = placed if placed != operands else [*operands, _UNKNOWN]
            for operand in operands:
                yield from _found(finders[0].argv) if finders and operand.startswith("$(find ") else [Target(operand)]
        else:
            yield from (Target(operand, recursive=False) for operand in operands)


def _found(find: Sequence[str]) -> list[Target]:
    arguments = [word for word in find[1:] if word not in ("-H", "-L", "-P")]
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), arguments)) or ["."]
    triples = zip(["", *arguments], arguments, [*arguments[1:], ""], strict=False)
    filters = [
        (word, after)
        for before, word, after in triples
        if word in _FIND_FILTERS and after != "*" and before not in ("!", "-not")
    ]
    if "-empty" in dict(filters) and not {"-o", "-or"} & {*arguments}:
        return []
    names = [
        after.rstrip("/*").rpartition("/")[2] + "*" * (word[-4:] == "name" and after[-1:] == "*") or "*"
        for word, after in filters
        if word.endswith(("name", "path"))
    ]
    return [Target(f"{start}/", names or ["*"]) if filters else Target(f"{start}/*") for start in starts]


def _mirrored(rsync: Sequence[str]) -> Iterator[Target]:
    options, operands = split(rsync[1:], _RSYNC_VALUED.split())
    if options & {"-n", "--dry-run", "--list-only"} or not any(re.match(r"--del($|ete)", one) for one in options):
        return
    for source in operands[:-1]:
        # A source that does not end in a slash becomes a folder of the destination.
        folder = re.split("[/:]", source)[-1]
        path = operands[-1].rstrip("/") + ("/" if folder in ("", ".") else f"/{folder}/")
        yield Target(path, remote=bool(re.match(r"[^/]*:", path)))


def _expand_braces(word: str) -> list[str]:
    braces = re.search(r"(?<!\$)\{([^{}]*,[^{}]*)\}", word) if "{" in word else None
    return [word[: braces.start()] + one + word[braces.end() :] for one in braces[1].split(",")] if braces else [word]
