"""What an agent is told, with its next prompt, of an undo or a redo in its pane."""

import json
from pathlib import Path

from talkak.actors.agents.turn_files import NOTES
from talkak.actors.runtime.files import write_atomically
from talkak.proto.messages.checkpoints import Restored

MAX_NAMED = 20
MAX_BYTES = 6000  # agents cut or spill a longer output of a hook


def leave_note(store: Path, pane: str, restored: Restored, *, redo: bool) -> None:
    if not restored.files:
        return
    names = ", ".join(json.dumps(file.path[:200], ensure_ascii=False) for file in restored.files[:MAX_NAMED])
    more = f" and {len(restored.files) - MAX_NAMED} more" if len(restored.files) > MAX_NAMED else ""
    what = "put back changes of yours that they had undone" if redo else "undid changes that you had made"
    advice = "Read these files again before you rely on them."
    text = f"Talkak: since your last turn, the user {what}, in {names}{more}. {advice}\n"
    note = store / NOTES / pane
    note.parent.mkdir(mode=0o700, exist_ok=True)
    lines = [*(note.read_bytes().splitlines(keepends=True) if note.exists() else ()), text.encode()]
    while len(lines) > 1 and sum(map(len, lines)) > MAX_BYTES:
        del lines[0]
    write_atomically(note, b"".join(lines))
