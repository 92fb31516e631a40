"""Tasks, reviews and collisions in words, the same in the window and the CLI."""

from collections.abc import Callable

from talkak.proto.messages.tasks import MAX_TRIED_PANES, ChangedFile, Collision
from talkak.proto.messages.workspace import Project

MAX_TASKS_NAMED = MAX_PAIRS_NAMED = 5


def change_size(file: ChangedFile) -> str:
    return file.not_drawn or f"+{file.added:,} -{file.removed:,}"


def collision_verdict(collision: Collision, name: Callable[[str], str]) -> str:
    """`name` gives the name of a pane."""
    if collision.base:
        return f"will conflict with {collision.base}"
    if collision.pairs:
        named = [f"{name(one)} with {name(other)}" for one, other in collision.pairs[:MAX_PAIRS_NAMED]]
        more = len(collision.pairs) - len(named)
        return f"will conflict: {', '.join(named)}{f' and {more} more pairs' if more else ''}"
    if collision.conflict is None:
        return "in one checkout" if len(collision.panes) <= MAX_TRIED_PANES else "too many to try"
    return "merges cleanly"


def endangers(collision: Collision, pane: str) -> bool:
    """False if the pane only shares the file with others."""
    if collision.pairs:
        return any(pane in pair for pair in collision.pairs)
    return collision.conflict is not False and len(collision.panes) <= MAX_TRIED_PANES


def tasks_left(project: Project) -> str:
    """What becomes of a project's tasks when it is removed."""
    if not project.worktrees:
        return ""
    names = ", ".join(worktree.name for worktree in project.worktrees[:MAX_TASKS_NAMED])
    more = f" and {len(project.worktrees) - MAX_TASKS_NAMED} more" if len(project.worktrees) > MAX_TASKS_NAMED else ""
    return f"Its tasks ({names}{more}) stay on disk, and are listed again when you add the folder."
