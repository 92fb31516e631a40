"""Every task, also those without a pane, and every collision."""

from talkak.proto.messages.tasks import (
    Collision,
    CollisionList,
    Collisions,
    CollisionsChanged,
    Task,
    TaskList,
    Tasks,
    TasksChanged,
)
from talkak.proto.messages.workspace import PaneNew
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.review.dialogs import remove_task
from talkak.ui.desktop.features.review.merging import merge_tasks
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Chip, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Scroll, column, row
from talkak.ui.desktop.kit.page import PAD, View, section
from talkak.ui.text.reviews import collision_verdict

MAX_COLLISIONS_DRAWN = 50


class TasksPanel(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Tasks and collisions")
        self._api = api
        self._collisions, self._tasks = column(), column()
        new = Button("New task", lambda: api.run("task.new"), icon="plus", small=True)
        content = column(
            section("Collisions"), self._collisions, 8, section("Tasks", new), self._tasks, STRETCH, pad=PAD
        )
        self.set_content((Scroll(content), 1))
        api.bus.live(self, CollisionList, self._show_collisions, self.show_error, on=[CollisionsChanged])
        api.bus.live(self, TaskList, self._show_tasks, self.show_error, on=[TasksChanged])

    def _show_collisions(self, found: Collisions) -> None:
        cards = [self._collision(collision) for collision in found.collisions[:MAX_COLLISIONS_DRAWN]]
        more = len(found.collisions) - len(cards)
        self._collisions.replace(
            *cards,
            None if cards else Text("No two live agents have changed the same file.", tone="muted"),
            Text(f"`talkak collisions` lists {more} more.", tone="muted") if more else None,
        )
        self.show_content()

    def _collision(self, collision: Collision) -> BorderedBox:
        def link(pane: str) -> Chip:
            return Chip(
                self._api.model.pane_title(pane), icon="terminal", on_click=lambda: self._api.navigator.show_pane(pane)
            )

        verdict = Chip(
            collision_verdict(collision, self._api.model.pane_title),
            "warning" if collision.conflict is False else "danger",
        )
        return BorderedBox(
            row((Label(collision.path, "mono", path=True), 1), verdict), row(*map(link, collision.panes), STRETCH)
        )

    def _show_tasks(self, found: Tasks) -> None:
        hint = Text("A task gives an agent a branch and a worktree of its own.", tone="muted")
        self._tasks.replace(*map(self._task, found.tasks), None if found.tasks else hint)
        self.show_content()

    def _task(self, task: Task) -> BorderedBox:
        api = self._api

        def go() -> None:
            if task.panes:
                api.navigator.show_pane(task.panes[0])
            else:
                api.bus.ask(PaneNew(project=task.project, cwd=task.path), lambda pane: api.navigator.show_pane(pane.id))

        usable = [
            Button("Open", go, small=True),
            Button("Merge", lambda: merge_tasks(api, [(task.project, task.name)]), small=True),
        ]
        return BorderedBox(
            row(
                (Label(task.name, "strong"), 1),
                Label(f"{api.model.project_name(task.project)} · {task.base}", "small", "faint"),
            ),
            row(
                *([Chip("Deleted by hand", "warning")] if task.missing else usable),
                STRETCH,
                Button("Remove", lambda: remove_task(api, task.project, task.name), kind="ghost", small=True),
            ),
        )
