"""Tasks, the review of a pane's work, and the marks for its branch and collisions."""

from talkak.proto.errors import NotFound
from talkak.proto.messages.tasks import (
    Branches,
    BranchesChanged,
    BranchList,
    CollisionList,
    Collisions,
    CollisionsChanged,
)
from talkak.ui.desktop.desk import Badge, Desk
from talkak.ui.desktop.kit.page import View
from talkak.ui.text.reviews import collision_verdict
from talkak.ui.text.values import counted

MAX_IN_TIP = 10


def install(desk: Desk) -> None:
    def build() -> View:
        from talkak.ui.desktop.features.review.page import ReviewPage

        return ReviewPage(desk)

    def new_task() -> None:
        from talkak.ui.desktop.features.review.dialogs import NewTaskDialog

        if not desk.project:
            raise NotFound("A task belongs to a project. Add one first.")
        NewTaskDialog(desk, desk.project)

    def open_tasks() -> View:
        from talkak.ui.desktop.features.review.tasks import TasksPanel

        return TasksPanel(desk)

    desk.add_page("review", "Review changes", build, "git-diff", "Mod+L", toolbar=True)
    desk.add_panel("tasks", "Tasks and collisions", open_tasks, "git-fork")
    desk.add_command("task.new", "New task…", new_task, "Mod+N", "Pane", "git-branch", toolbar=True)
    _mark_branches(desk)
    desk.live(desk, CollisionList, lambda found: _mark_collisions(desk, found), on=[CollisionsChanged])


def _mark_branches(desk: Desk) -> None:
    def show(found: Branches) -> None:
        for pane in desk.panes:
            name = found.branches.get(pane)
            badge = Badge(name, "muted", "git-branch", "Review changes", "review.open", order=10) if name else None
            desk.set_badge(pane, "branch", badge)

    def moved(pane: str) -> None:
        folder = desk.terminals[pane].cwd if pane in desk.terminals else ""
        if folders.get(pane) != folder:
            folders[pane] = folder
            live.changed()

    folders: dict[str, str] = {}
    live = desk.live(desk, BranchList, show, on=[BranchesChanged], pace=0.3)
    desk.status_changed.connect(moved)
    desk.workspace_changed.connect(live.changed)


def _mark_collisions(desk: Desk, found: Collisions) -> None:
    for pane in desk.panes:
        own = [collision for collision in found.collisions if pane in collision.panes]
        tip = "\n".join(f"{collision.path}: {collision_verdict(collision)}" for collision in own[:MAX_IN_TIP])
        harmless = all(collision.conflict is False for collision in own)
        text = counted(len(own), "shared file" if harmless else "collision")
        badge = Badge(text, "warning" if harmless else "danger", "warning", tip, "tasks.open", 20, in_sidebar=True)
        desk.set_badge(pane, "collision", badge if own else None)
