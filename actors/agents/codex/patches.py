"""What a patch of Codex's would do, as a summary and the lines of a diff.

A patch only names a file that it deletes, and does not tell that adding or moving one replaces what is there.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from talkak.actors.agents.file_changes import deletion, read_target, replacement

_HEADER = re.compile(r"\*\*\* (Add|Delete|Update) File: (.*)")
_MOVE = "*** Move to: "


def describe(patch: str, cwd: str) -> tuple[str, list[str]]:
    changes = [_change(action, name, body, cwd) for action, name, body in _sections(patch)]
    if not changes:
        raise ValueError("the patch names no file")
    return ", ".join(summary for summary, _ in changes), [line for _, lines in changes for line in lines]


def _sections(patch: str) -> Iterator[tuple[str, str, list[str]]]:
    action, name, body = "", "", list[str]()
    for line in patch.strip().replace("\r\n", "\n").split("\n"):
        # Codex takes an indented header too, except in an update, where that is a line of context.
        bare = line.rstrip() if action == "Update" else line.strip()
        if header := _HEADER.fullmatch(bare):
            if action:
                yield action, name, body
            action, name, body = header[1], header[2], []
        elif bare != "*** End Patch":
            body.append(line)
    if action:
        yield action, name, body


def _change(action: str, name: str, body: list[str], cwd: str) -> tuple[str, list[str]]:
    target = read_target(cwd, name)
    if action == "Add":
        content = "".join(f"{line[1:]}\n" for line in body if line.startswith("+"))
        return f"{'Overwrite' if target.exists else 'Write'} {target.name}", replacement(target, content)
    if action == "Delete":
        if Path(cwd, name).is_symlink():
            return f"Delete {target.name}", [f"*** Deletes the symbolic link {target.name}, and not {target.link}."]
        return f"Delete {target.name}", deletion(target)
    if not body or not body[0].startswith(_MOVE):
        return f"Edit {target.name}", [*target.notes(f"Changes {target.name}."), *_hunks(body)]
    goal = read_target(cwd, body[0].removeprefix(_MOVE).strip())
    replaced = deletion(goal) if goal.exists and goal.name != target.name else goal.notes()
    moved = target.notes(f"Moves {target.name} to {goal.name}.")
    return f"Move {target.name} → {goal.name}", [*replaced, *moved, *_hunks(body[1:])]


def _hunks(lines: list[str]) -> list[str]:
    """A patch may leave out the `@@` before its first hunk."""
    return ["@@", *lines] if lines and not lines[0].startswith("@@") else lines
