"""Tasks and merges in words, the same in the window and the CLI."""

from talkak.proto.messages.tasks import Merge, Task
from talkak.ui.text.values import compact, counted


def task_size(task: Task) -> str:
    return f"{counted(task.files, 'file')} +{task.added:,} -{task.removed:,}" if task.files else ""


def task_tokens(task: Task) -> str:
    """Those read from the cache are left out, as they are the same text again and again."""
    spent = task.tokens.input + task.tokens.output + task.tokens.cache_write
    return compact(spent) if spent else ""


def merge_sentence(merge: Merge) -> str:
    if merge.commit:
        running = f" Still running there: {', '.join(merge.still_running)}." if merge.still_running else ""
        verb = "Squashed" if merge.squashed else "Merged"
        return f"{verb} {merge.task} into {merge.base}, now at {merge.commit[:7]}. {merge.reason}{running}"
    return f"{merge.reason} The agent in {merge.handed_to} is resolving that." if merge.handed_to else merge.reason
