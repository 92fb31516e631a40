"""The review of a pane's work, and the marks for its branch and collisions."""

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

    def collisions() -> View:
        from talkak.ui.desktop.features.review.collisions import CollisionsPanel

        return CollisionsPanel(api)

    api.add_page("review", "Review changes", build, "git-diff", "Mod+L", toolbar=True)
    api.add_panel("tasks", "Collisions", collisions, "git-fork")
    _mark_branches(api)
    api.bus.live(api, CollisionList, lambda found: _mark_collisions(api, found), on=[CollisionsChanged])


def _mark_branches(api: FeatureApi) -> None:
    def show(found: Branches) -> None:
        for pane in api.model.panes:
            name, task = found.branches.get(pane), api.model.panes[pane].worktree
            name = None if name == task else name  # the bar above the pane names a task's own branch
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
