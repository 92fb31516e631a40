"""Recursive deletes that reach outside the project or take its root."""

# ruff: noqa: PTH118, PTH119, PTH120 (importing pathlib would cost a hook 3 ms)

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from talkak.actors.common.grants import GrantedFolders, comparable
from talkak.actors.common.shell import Command
from talkak.actors.gatekeeper.risk.arguments import split

# Stands for whatever `mktemp` returns: the line made that folder itself.
FRESH_FOLDER = "/(mktemp)/folder"
_FIND_FILTERS = {"-name", "-iname", "-path", "-ipath", "-regex", "-iregex", "-empty", "-mtime", "-mmin", "-newer"}
_EVERYTHING = ("*", "**", ".*", ".[!.]*", ".[^.]*", "*.*", ".??*")
_UNKNOWN = "$input"
_SOME = "some*"  # entries of a folder, but not all


def danger(command: Command, argv: Sequence[str], roots: Sequence[str], deletable: Sequence[str]) -> str | None:
    """What the command would delete, in words, if that needs approval."""
    for target in _targets(command, argv):
        for path in _expand_braces(target):
            if reason := _judge(path, command.cwd, roots, deletable):
                return reason
    return None


def granted_root(cwd: str, folders: Sequence[str]) -> str | None:
    """The root of the project's folder, or of a git worktree of one, that holds `cwd`."""
    root = GrantedFolders.of_one_project(map(os.path.realpath, folders)).root(os.path.realpath(cwd))
    return root and comparable(root)


def _targets(command: Command, argv: Sequence[str]) -> Iterator[str]:
    program = os.path.basename(argv[0])
    if program == "find" and ("-delete" in argv or ({"-exec", "-execdir"} & {*argv} and {"rm", "/bin/rm"} & {*argv})):
        yield from _found(argv)
    elif program in ("rm", "rimraf"):
        options, operands = split(argv[1:])
        finders = [other for other in (*command.fed_by, *command.uses) if other.program == "find"]
        from_input = "xargs" in command.wrappers
        if from_input and finders:
            yield from _found(finders[0].argv)
        elif program == "rimraf" or options & {"-r", "-R", "--recursive"}:
            for operand in [*operands, _UNKNOWN] if from_input else operands:
                yield from _found(finders[0].argv) if finders and operand.startswith("$(find ") else [operand]


def _found(find: Sequence[str]) -> list[str]:
    arguments = [word for word in find[1:] if word not in ("-H", "-L", "-P")]
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), arguments)) or ["."]
    pairs = zip(["", *arguments], arguments, [*arguments[1:], ""], strict=False)
    narrowed = any(
        word in _FIND_FILTERS and after != "*" and before not in ("!", "-not") for before, word, after in pairs
    )
    return [f"{start}/{_SOME if narrowed else '*'}" for start in starts]


def _expand_braces(word: str) -> list[str]:
    braces = re.search(r"(?<!\$)\{([^{}]*,[^{}]*)\}", word) if "{" in word else None
    return [word[: braces.start()] + one + word[braces.end() :] for one in braces[1].split(",")] if braces else [word]


def _judge(path: str, cwd: str | None, roots: Sequence[str], deletable: Sequence[str]) -> str | None:
    unknown = f"a path that is known only when it runs ({path})"
    if not path:
        return None
    if path.startswith(("$", "`", "~")) or (cwd is None and not path.startswith("/")):
        return unknown
    parts = os.path.join(cwd or "", path).split("/")
    # The folders that we know are no patterns, whatever characters they hold.
    known = [folder for folder in (cwd, *roots) if folder and f"{'/'.join(parts)}/".startswith(f"{folder}/")]
    first = max((folder.count("/") + 1 for folder in known), default=0)
    fixed = [*parts[:first], *takewhile(lambda part: not any(c in part for c in "*?[{$`"), parts[first:])]
    rest = [part for part in parts[len(fixed) :] if part]
    if rest or fixed[-1] in ("", ".", ".."):
        place = _real("/".join(fixed) or "/")
    else:
        # `rm -r link` takes the link, not what it points to.
        place = os.path.join(_real("/".join(fixed[:-1]) or "/"), comparable(fixed[-1]))
    if ".." in rest:
        return unknown
    whole = not rest or (len(rest) == 1 and (rest[0] in _EVERYTHING or rest[0].startswith(("$", "`"))))
    real_roots = [_real(root) for root in roots]
    for root in real_roots:
        if whole and (place in (root, f"{root}/.git") or _inside(root, place)):
            return f"the project's {'git history' if place.endswith('/.git') else 'root'} ({root})"
    allowed = [*real_roots, *map(_real, deletable), os.path.dirname(FRESH_FOLDER)]
    if any(_inside(place, folder) or (rest and place == folder) for folder in allowed):
        return None
    return f"{'files in ' if rest else ''}{place}, outside the project"


def _inside(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder.rstrip("/") + "/")


def _real(path: str) -> str:
    return comparable(os.path.realpath(path))
