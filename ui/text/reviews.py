"""Tasks, reviews and collisions in words, the same in the window and the CLI."""

from talkak.proto.messages.tasks import ChangedFile, Collision
from talkak.proto.messages.workspace import Project

MAX_TASKS_NAMED = 5


def change_size(file: ChangedFile) -> str:
    return file.not_drawn or f"+{file.added:,} -{file.removed:,}"


def collision_verdict(collision: Collision) -> str:
    return {None: "in one checkout", True: "will conflict", False: "merges cleanly"}[collision.conflict]


def tasks_left(project: Project) -> str:
    """What becomes of a project's tasks when it is removed."""
    if not project.worktrees:
        return ""
    names = ", ".join(worktree.name for worktree in project.worktrees[:MAX_TASKS_NAMED])
    more = f" and {len(project.worktrees) - MAX_TASKS_NAMED} more" if len(project.worktrees) > MAX_TASKS_NAMED else ""
    return f"Its tasks ({names}{more}) stay on disk, and are listed again when you add the folder."
