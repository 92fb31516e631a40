"""Where each step of a command line runs, and which steps may change files."""

import os
import re
from itertools import pairwise
from pathlib import Path

from talkak.actors.common.checks.runners import LOOKING
from talkak.actors.common.checks.runs import CheckRun
from talkak.actors.common.shell import Command, TooComplex, parse, unwrap

_KEEPS_MEANING = re.compile(
    r"(?:ruff|black|isort|prettier|eslint|biome|gofmt|goimports|rustfmt|chmod)\b|.*\b(?:fmt|format)\b"
)
_FIXES = re.compile(r"\b(?:fix|write|apply|fmt|format|black|isort|gofmt|rustfmt|pre-commit|prek)\b|\s-[wa]\b")
_FOLDER_OPTIONS = ("--directory", "--dir", "--cwd", "--prefix", "--rootdir", "--work-tree", "--manifest-path")
_PATH = re.compile(r"[\w.@ -]{0,200}(?:/[\w.@ -]{1,200}){1,30}")
_NAMES_NO_CODE = re.compile(r"-[coIf]|--(?!verbose|quiet).+")  # the path after such an option is its value
MAX_FOLDERS = 20
_TAKES_C_AS_FOLDER = ("git", "make", "gmake", "go", "pnpm", "ninja", "cargo", "poetry", "meson")


def parse_line(line: str, cwd: str) -> list[Command]:
    """Raises `TooComplex`."""
    # `cwd` stands in for the top of its repo, as both are in one tree and the disk may not be read here.
    return parse(line, cwd, {"HOME": str(Path.home()), "$(git rev-parse --show-toplevel)": cwd})


def folder_of(command: Command) -> str:
    """Where a step ran or, as for `pytest ../other`, the path outside of that which it was given. Empty if unknown."""
    folder, words = _working_folder(command), unwrap(command.argv)
    for before, word in pairwise(words if folder and command.program != "git" else ()):
        if _PATH.fullmatch(word) and not word.startswith("-") and not _NAMES_NO_CODE.fullmatch(before):
            path = os.path.normpath(Path(folder, word))
            if not Path(path).is_relative_to(folder) or "worktrees/" in path.removeprefix(folder):
                return path
    return folder


def _working_folder(command: Command) -> str:
    """After any `cd`, and options such as `git -C`. Empty if only the running shell knew."""
    words = [part for word in command.argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    if command.program == "git":
        words = words[: next((n for n, word in enumerate(words) if word in ("commit", "push")), len(words))]
    folder = command.cwd or ""
    for option, value in pairwise(words):
        if option in _FOLDER_OPTIONS or (option == "-C" and command.program in _TAKES_C_AS_FOLDER):
            named = Path(folder, value)
            if "$" in value or "`" in value or not named.is_absolute():
                return ""
            folder = str(named.parent if option == "--manifest-path" else named)
    return os.path.normpath(folder) if folder else ""


def folders_written(line: str, cwd: str) -> list[str]:
    """Where a line's steps that may change files ran, and the paths that they name.

    Git's steps are left out: an agent that checks out old code in another tree, to compare, does not work there.
    """
    folders = [cwd]
    for command in _commands(line, cwd):
        if command.program != "git" and may_write(command, None):
            folder = _working_folder(command) or cwd
            named = [word for word in (*command.writes, *command.argv[1:]) if _PATH.fullmatch(word)]
            folders += [folder, *(str(Path(folder, word)) for word in named)]
    return list(dict.fromkeys(folders))[:MAX_FOLDERS]


def worktrees_added(line: str, cwd: str) -> list[str]:
    """Each word of a `git worktree add` as a path. One of them is the new worktree."""
    adds = (c for c in (_commands(line, cwd) if "worktree" in line else ()) if {"worktree", "add"} <= set(c.argv))
    words = (str(Path(_working_folder(c) or cwd, word)) for c in adds for word in c.argv[2:] if word.isprintable())
    return list(words)[:MAX_FOLDERS]


def _commands(line: str, cwd: str) -> list[Command]:
    try:
        return parse_line(line, cwd)
    except TooComplex:
        return []


def only_reformats(command: Command) -> bool:
    return bool(_KEEPS_MEANING.match(" ".join(unwrap(command.argv)[:3])))


def may_write(command: Command, check: CheckRun | None) -> bool:
    if check:
        fixes = check.runner.kind == "lint" and _FIXES.search(command.text) and "--check" not in command.argv
        return bool(fixes) or command.argv[1:2] in (("cherry-pick",), ("revert",))
    if any(target != "/dev/null" for target in command.writes):
        return True
    if command.program == "tee":
        return not command.fed_by or any(feeder.program in ("echo", "printf", "cat") for feeder in command.fed_by)
    if command.program == "git":
        return not {"status", "diff", "log", "show", "add", "branch", "fetch", "rev-parse", "tag"} & set(
            command.argv[:4]
        )
    if command.program in ("sed", "find"):
        return any(word.startswith(("-i", "--in-place", "-Ei", "-exec", "-delete")) for word in command.argv)
    return command.program not in LOOKING
