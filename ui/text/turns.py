"""Turns and undos in words, the same in the window and the CLI."""

from collections.abc import Sequence

from talkak.proto.messages.checkpoints import Restored, Status, Turn
from talkak.ui.text.values import counted

DONE_TO_FILE: dict[Status, str] = {"added": "brought back", "modified": "changed", "deleted": "deleted"}


def turn_changes(turn: Turn) -> str:
    """Such as `3 files, 1 undone`."""
    if turn.no_checkpoint:
        return "unknown"
    undone = sum(file.undone for file in turn.files)
    parts = [counted(turn.file_count, "file") if turn.files else "no change"]
    parts += ["undone" if undone == len(turn.files) else f"{undone} undone"] * bool(undone)
    return ", ".join(parts + [f"{len(turn.unsure)} unsure"] * bool(turn.unsure))


def restored_summary(restored: Restored, *, redo: bool = False) -> str:
    turns, files = _turns(restored.turns), counted(len(restored.files), "file")
    if not restored.files:
        return f"No file was changed for {turns}." if restored.left else f"The files already were as without {turns}."
    left = f" {counted(len(restored.left), 'file')} stayed as it is." if len(restored.left) == 1 else ""
    left = left or f" {len(restored.left):,} files stayed as they are." * bool(restored.left)
    return f"{'Put back' if redo else 'Took back'} the changes of {turns} in {files}.{left}"


def _turns(numbers: Sequence[int]) -> str:
    if len(numbers) > 5:
        return f"{len(numbers)} turns"
    return f"turn{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}" if numbers else "an earlier turn"
