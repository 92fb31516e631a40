"""Every task, also those without a pane, and every collision."""

from talkak.proto.messages.tasks import Collision, CollisionList, Collisions, CollisionsChanged, Task, TaskList, Tasks
from talkak.proto.messages.workspace import PaneNew, WorkspaceChanged
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.features.review.dialogs import merge_task, remove_task
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Chip, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, Card, Scroll, column, row
from talkak.ui.desktop.kit.page import PAD, View, section
from talkak.ui.text.reviews import collision_verdict

MAX_COLLISIONS_DRAWN = 50


class TasksPanel(View):
    def __init__(self, desk: Desk) -> None:
        super().__init__("Tasks and collisions")
        self._desk = desk
        self._collisions, self._tasks = column(), column()
        new = Button("New task", lambda: desk.run("task.new"), icon="plus", small=True)
        content = column(
            section("Collisions"), self._collisions, 8, section("Tasks", new), self._tasks, STRETCH, pad=PAD
        )
        self.set_content((Scroll(content), 1))
        desk.live(self, CollisionList, self._show_collisions, self.show_error, on=[CollisionsChanged])
        desk.live(self, TaskList, self._show_tasks, self.show_error, on=[WorkspaceChanged])

    def _show_collisions(self, found: Collisions) -> None:
        cards = [self._collision(collision) for collision in found.collisions[:MAX_COLLISIONS_DRAWN]]
        more = len(found.collisions) - len(cards)
        self._collisions.replace(
            *cards,
            None if cards else Text("No two live agents have changed the same file.", tone="muted"),
            Text(f"`talkak collisions` lists {more} more.", tone="muted") if more else None,
        )
        self.show_content()

    def _collision(self, collision: Collision) -> Card:
        def link(pane: str) -> Chip:
            return Chip(self._desk.pane_title(pane), icon="terminal", on_click=lambda: self._desk.show_pane(pane))

        verdict = Chip(
            collision_verdict(collision).capitalize(), "warning" if collision.conflict is False else "danger"
        )
        return Card(
            row((Label(collision.path, "mono", path=True), 1), verdict), row(*map(link, collision.panes), STRETCH)
        )

    def _show_tasks(self, found: Tasks) -> None:
        hint = Text("A task gives an agent a branch and a worktree of its own.", tone="muted")
        self._tasks.replace(*map(self._task, found.tasks), None if found.tasks else hint)
        self.show_content()

    def _task(self, task: Task) -> Card:
        desk = self._desk

        def go() -> None:
            if task.panes:
                desk.show_pane(task.panes[0])
            else:
                desk.ask(PaneNew(project=task.project, cwd=task.path), lambda pane: desk.show_pane(pane.id))

        usable = [
            Button("Open", go, small=True),
            Button("Merge", lambda: merge_task(desk, task.project, task.name, lambda: None), small=True),
        ]
        return Card(
            row(
                (Label(task.name, "strong"), 1),
                Label(f"{desk.project_name(task.project)} · {task.base}", "small", "faint"),
            ),
            row(
                *([Chip("Deleted by hand", "warning")] if task.missing else usable),
                STRETCH,
                Button("Remove", lambda: remove_task(desk, task.project, task.name), kind="ghost", small=True),
            ),
        )
