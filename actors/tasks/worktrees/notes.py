"""What is kept with each task's worktree, in its git folder, so that the task outlives any list of tasks."""

from pathlib import Path

from pydantic import ValidationError

from talkak.actors.runtime.files import write_atomically
from talkak.proto.message import Model

_FILE = "talkak-task.json"


class TaskNote(Model):
    format: int = 1
    name: str
    base: str
    repo: str
    branch: str = ""
    start: str = ""  # if it started from a remote branch: that commit, which the base may lack
    copied: list[str] = []  # the files that .worktreeinclude brought in


def read_note(git_dir: Path) -> TaskNote | None:
    try:
        return TaskNote.model_validate_json((git_dir / _FILE).read_bytes())
    except (OSError, ValidationError):
        return None


def write_note(git_dir: Path, note: TaskNote) -> None:
    write_atomically(git_dir / _FILE, note.model_dump_json().encode())


def copied_files(git_dir: Path) -> set[str]:
    note = read_note(git_dir)
    return set(note.copied if note else ())
