"""Compares a task with what a review showed of it."""

from collections.abc import Iterable, Mapping

from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.squashes import start_of_work
from talkak.actors.tasks.review.changes import changed_files
from talkak.actors.tasks.wording import few_paths
from talkak.actors.tasks.worktrees.notes import copied_files
from talkak.proto.errors import Refused
from talkak.proto.messages.tasks import ChangedFile, Task


async def files_now(task: Task, checkout: Checkout) -> list[ChangedFile]:
    base = await checkout.base_tip(task.base)
    start = base and await start_of_work(checkout, base)
    return await changed_files(checkout, start or "HEAD", copied_files(checkout.git_dir))


def change_since(reviewed: Mapping[str, str], files: Iterable[ChangedFile]) -> str:
    """A sentence, or nothing if they agree."""
    changed = {path for path, _ in set(reviewed.items()) ^ {(file.path, file.digest) for file in files}}
    return f"Since you looked, the task has changed in {few_paths(changed)}." if changed else ""


async def refuse_unreviewed(task: Task, checkout: Checkout, reviewed: Mapping[str, str]) -> None:
    if change := change_since(reviewed, await files_now(task, checkout)):
        raise Refused(f"{change} Review it again.")
