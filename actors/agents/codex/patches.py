"""What a patch of Codex's would do, as a summary and the lines of a diff.

A patch only names a file that it deletes, and does not tell that adding or moving one replaces what is there.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from talkak.actors.agents.file_changes import deletion, locate, read_target, replacement

_HEADER = re.compile(r"\*\*\* (Add|Delete|Update) File: (.*)")
_MOVE = "*** Move to: "


def file_names(patch: str) -> list[str]:
    """Returns the files that a patch touches, as it spells them."""
    return [name for _, first, body in sections(patch) for name in _names(first, body)]


def paths(patch: str, folder: str | None) -> list[Path]:
    """Returns the files that a patch touches, as far as their place is known."""
    return [locate(folder or "/", name) for name in file_names(patch) if folder or Path(name).is_absolute()]


def describe(patch: str, cwd: str, folder: str | None) -> tuple[str, list[str]]:
    """The patch's names start from `folder`, and are shown from `cwd`."""
    changes = []
    for action, name, body in sections(patch):
        names = _names(name, body)
        if folder or all(Path(one).is_absolute() for one in names):
            changes.append(_change(action, [locate(folder or "/", one) for one in names], body, cwd))
        else:
            unknown = f"*** Codex did not tell which folder {name} is in, so what it replaces is unknown. See its pane."
            changes.append((f"{action} {name}", [unknown, f"*** {action} File: {name}", *body]))
    if not changes:
        raise ValueError("the patch names no file")
    return ", ".join(summary for summary, _ in changes), [line for _, lines in changes for line in lines]


def sections(patch: str) -> Iterator[tuple[str, str, list[str]]]:
    """Yields the action, the name and the lines for each file of a patch."""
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


def _names(name: str, body: list[str]) -> list[str]:
    """Returns the name of a section's file, and its new name if it is moved."""
    return [name, *(line.removeprefix(_MOVE).strip() for line in body[:1] if line.startswith(_MOVE))]


def _change(action: str, files: list[Path], body: list[str], cwd: str) -> tuple[str, list[str]]:
    target = read_target(cwd, str(files[0]))
    if action == "Add":
        content = "".join(f"{line[1:]}\n" for line in body if line.startswith("+"))
        return f"{'Overwrite' if target.exists else 'Write'} {target.name}", replacement(target, content)
    if action == "Delete":
        if files[0].is_symlink():
            return f"Delete {target.name}", [f"*** Deletes the symbolic link {target.name}, and not {target.link}."]
        return f"Delete {target.name}", deletion(target)
    if len(files) == 1:
        return f"Edit {target.name}", [*target.notes(f"Changes {target.name}."), *_hunks(body)]
    goal = read_target(cwd, str(files[1]))
    replaced = deletion(goal) if goal.exists and goal.name != target.name else goal.notes()
    moved = target.notes(f"Moves {target.name} to {goal.name}.")
    return f"Move {target.name} → {goal.name}", [*replaced, *moved, *_hunks(body[1:])]


def _hunks(lines: list[str]) -> list[str]:
    """A patch may leave out the `@@` before its first hunk."""
    return ["@@", *lines] if lines and not lines[0].startswith("@@") else lines
