"""git does not know that a squash holds a branch's work. A note in the task's git folder says so."""

from collections.abc import Mapping

from talkak.actors.runtime.files import write_atomically
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.staging import private_commit
from talkak.actors.tasks.worktrees.notes import read_note

_FILE = "talkak-squashed"


def note_squash(task: Checkout, work: str, squash: str) -> None:
    write_atomically(task.git_dir / _FILE, f"{work} {squash}".encode())


async def start_of_work(task: Checkout, base: str) -> str | None:
    """The task's last commit that is not its own work any more, as the commit `base` or a remote has it."""
    squashed = await _squashed_work(task, base)
    return await task.ask("merge-base", "HEAD", base, *([squashed] if squashed else []), *await remote_start(task))


async def remote_start(task: Checkout) -> list[str]:
    """The commit of a remote branch that the task started from, if it did and still builds on it."""
    note = read_note(task.git_dir)
    start = note and note.start and await task.commit(note.start)
    return [start] if start and await task.fork_point(start, "HEAD") == start else []


async def as_if_merged(task: Checkout, base: str, env: Mapping[str, str] = {}) -> str:
    """The commit `base` as if the task's last squash had been a merge, so that only the work since is merged."""
    work = await _squashed_work(task, base)
    return await private_commit(task, f"{base}^{{tree}}", [base, work], "Trial", env) if work else base


async def _squashed_work(task: Checkout, base: str) -> str | None:
    if not (note := task.git_dir / _FILE).exists():
        return None
    work, _, squash = note.read_text().partition(" ")
    known = await task.commit(work) and await task.commit(squash)
    return work if known and await task.fork_point(base, squash) == squash else None
