"""Moving between panes, and moving and resizing them, by key."""

from functools import partial

from PySide6.QtCore import QRect

from talkak.proto.errors import Refused
from talkak.proto.messages.workspace import RECOVERED, LayoutResize, PaneMove, PaneZoom, Side, panes_in
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.picker import Picker
from talkak.ui.desktop.kit.rows import Row
from talkak.ui.desktop.panes import geometry


class Arranging:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def zoom(self) -> None:
        desk = self._desk
        desk.show_panes()
        desk.ask(PaneZoom(pane=desk.need_pane().id, zoomed=not desk.need_project().zoomed))

    def cycle(self, step: int) -> None:
        pane, panes = self._desk.need_pane(), panes_in(self._desk.need_project().layout)
        self._desk.show_pane(panes[(panes.index(pane.id) + step) % len(panes)])

    def go(self, side: Side) -> None:
        self._desk.show_pane(self._neighbour(side) or self._desk.need_pane().id)

    def move(self, side: Side) -> None:
        """Swap with the neighbour there. With none, turn the split: go to that side of a neighbour across it."""
        pane = self._desk.need_pane().id
        across: tuple[Side, Side] = ("above", "below") if side in ("left", "right") else ("left", "right")
        if other := self._neighbour(side):
            self._desk.ask(PaneMove(pane=pane, beside=other, side="swap"))
        elif other := self._neighbour(across[0]) or self._neighbour(across[1]):
            self._desk.ask(PaneMove(pane=pane, beside=other, side=side))

    def grow(self, direction: str, share: float) -> None:
        project = self._desk.need_project()
        if change := geometry.grown(project.layout, self._desk.need_pane().id, direction, share):
            self._desk.ask(LayoutResize(project=project.id, path=list(change[0]), weights=change[1]))

    def even(self) -> None:
        project = self._desk.need_project()
        for gap in geometry.arrange(project.layout, QRect()).gaps:
            if gap.after == 0:
                weights = [1.0] * len(gap.split.weights)
                self._desk.ask(LayoutResize(project=project.id, path=list(gap.path), weights=weights))

    def to_project(self) -> None:
        desk, pane = self._desk, self._desk.need_pane()
        others = [project for project in desk.workspace.projects if project.id not in (pane.project, RECOVERED)]
        if not others:
            raise Refused("There is no other project. Add one first.")

        def send(project: str) -> None:
            desk.ask(PaneMove(pane=pane.id, project=project), lambda _: desk.select(pane.id, project))

        rows = [
            Row(project.id, project.name, icon="folder-simple", value=partial(send, project.id)) for project in others
        ]
        Picker(desk.window, f"Move {desk.pane_title(pane.id)} to…", rows)

    def _neighbour(self, side: Side) -> str | None:
        return geometry.neighbour(self._desk.need_project().layout, self._desk.need_pane().id, side)
