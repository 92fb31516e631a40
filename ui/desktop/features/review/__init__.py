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
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.indicators import Badge
from talkak.ui.desktop.kit.page import View
from talkak.ui.text.reviews import collision_verdict, endangers
from talkak.ui.text.values import counted

MAX_IN_TIP = 10


def install(api: FeatureApi) -> None:
    def build() -> View:
        from talkak.ui.desktop.features.review.page import ReviewPage

        return ReviewPage(api)

    def new_task() -> None:
        from talkak.ui.desktop.features.review.dialogs import NewTaskDialog

        if not api.place.project:
            raise NotFound("A task belongs to a project. Add one first.")
        NewTaskDialog(api, api.place.project)

    def open_tasks() -> View:
        from talkak.ui.desktop.features.review.tasks import TasksPanel

        return TasksPanel(api)

    api.add_page("review", "Review changes", build, "git-diff", "Mod+L", toolbar=True)
    api.add_panel("tasks", "Tasks and collisions", open_tasks, "git-fork")
    api.add_command("task.new", "New task…", new_task, "Mod+N", "Pane", "git-branch", toolbar=True)
    _mark_branches(api)
    api.bus.live(api, CollisionList, lambda found: _mark_collisions(api, found), on=[CollisionsChanged])


def _mark_branches(api: FeatureApi) -> None:
    def show(found: Branches) -> None:
        for pane in api.model.panes:
            name = found.branches.get(pane)
            badge = Badge(name, "muted", "git-branch", "Review changes", "review.open", order=10) if name else None
            api.indicators.set_badge(pane, "branch", badge)

    def moved(pane: str) -> None:
        folder = api.model.terminals[pane].cwd if pane in api.model.terminals else ""
        if folders.get(pane) != folder:
            folders[pane] = folder
            live.changed()

    folders: dict[str, str] = {}
    live = api.bus.live(api, BranchList, show, on=[BranchesChanged], pace=0.3)
    api.model.status_changed.connect(moved)
    api.model.workspace_changed.connect(live.changed)


def _mark_collisions(api: FeatureApi, found: Collisions) -> None:
    for pane in api.model.panes:
        own = [collision for collision in found.collisions if pane in collision.panes]
        tip = "\n".join(f"{each.path}: {collision_verdict(each, api.model.pane_title)}" for each in own[:MAX_IN_TIP])
        if harmful := {collision.path for collision in own if endangers(collision, pane)}:
            badge = Badge(counted(len(harmful), "collision"), "danger", "warning", tip, "tasks.open", 20, True)
        else:
            badge = Badge(counted(len(own), "shared file"), "muted", "files", tip, "tasks.open", 20)
        api.indicators.set_badge(pane, "collision", badge if own else None)
