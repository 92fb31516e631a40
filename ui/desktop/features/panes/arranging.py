"""Moving between panes, and moving and resizing them, by key."""

from functools import partial

from PySide6.QtCore import QRect

from talkak.proto.errors import Refused
from talkak.proto.messages.workspace import RECOVERED, LayoutResize, PaneMove, PaneZoom, Side, panes_in
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.picker import Picker
from talkak.ui.desktop.kit.rows import ListRow
from talkak.ui.desktop.panes import geometry


class Arranging:
    def __init__(self, api: FeatureApi) -> None:
        self._api = api

    def zoom(self) -> None:
        api = self._api
        api.navigator.show_panes()
        api.bus.ask(PaneZoom(pane=api.place.need_pane().id, zoomed=not api.place.zoomed))

    def cycle(self, step: int) -> None:
        pane = self._api.place.need_pane()
        panes = [name for tab in self._api.place.task_tabs() for name in panes_in(tab)]
        self._api.navigator.show_pane(panes[(panes.index(pane.id) + step) % len(panes)])

    def go(self, side: Side) -> None:
        self._api.navigator.show_pane(self._neighbour(side) or self._api.place.need_pane().id)

    def move(self, side: Side) -> None:
        """Swap with the neighbour there. With none, turn the split: go to that side of a neighbour across it."""
        pane = self._api.place.need_pane().id
        across: tuple[Side, Side] = ("above", "below") if side in ("left", "right") else ("left", "right")
        if other := self._neighbour(side):
            self._api.bus.ask(PaneMove(pane=pane, beside=other, side="swap"))
        elif other := self._neighbour(across[0]) or self._neighbour(across[1]):
            self._api.bus.ask(PaneMove(pane=pane, beside=other, side=side))

    def grow(self, direction: str, share: float) -> None:
        project = self._api.place.need_project()
        if change := geometry.grown(project.layout, self._api.place.need_pane().id, direction, share):
            self._api.bus.ask(LayoutResize(project=project.id, path=list(change[0]), weights=change[1]))

    def even(self) -> None:
        project = self._api.place.need_project()
        for gap in geometry.arrange(project.layout, QRect(), current=self._api.place.need_pane().id).gaps:
            if gap.after == 0:
                weights = [1.0] * len(gap.split.weights)
                self._api.bus.ask(LayoutResize(project=project.id, path=list(gap.path), weights=weights))

    def cycle_tasks(self, step: int) -> None:
        """Through the project's main checkout and its tasks, in the order in which they were opened."""
        api, here = self._api, self._api.place.need_pane()
        groups: dict[str | None, list[str]] = {}
        for pane in sorted(api.model.workspace.panes, key=lambda pane: bool(pane.worktree)):
            if pane.project == here.project:
                groups.setdefault(pane.worktree, []).append(pane.id)
        names = list(groups)
        api.navigator.show_pane(api.place.last_visited(groups[names[(names.index(here.worktree) + step) % len(names)]]))

    def to_tab(self) -> None:
        self._api.bus.ask(PaneMove(pane=self._api.place.need_pane().id, side="tab"))

    def bring_beside(self) -> None:
        api, here = self._api, self._api.place.need_pane()
        away = [name for name in panes_in(api.place.need_project().layout) if name not in panes_in(api.place.tab)]
        if not away:
            raise Refused("All panes of this project are in sight. Open another first.")
        moves = {name: partial(api.bus.ask, PaneMove(pane=name, beside=here.id)) for name in away}
        rows = [ListRow(name, api.model.pane_title(name), icon="terminal", value=moves[name]) for name in away]
        Picker(api.window, f"Show beside {api.model.pane_title(here.id)}…", rows)

    def to_project(self) -> None:
        api, pane = self._api, self._api.place.need_pane()
        others = [project for project in api.model.workspace.projects if project.id not in (pane.project, RECOVERED)]
        if not others:
            raise Refused("There is no other project. Add one first.")

        def send(project: str) -> None:
            api.bus.ask(PaneMove(pane=pane.id, project=project), lambda _: api.place.select(pane.id, project))

        rows = [
            ListRow(project.id, project.name, icon="folder-simple", value=partial(send, project.id))
            for project in others
        ]
        Picker(api.window, f"Move {api.model.pane_title(pane.id)} to…", rows)

    def _neighbour(self, side: Side) -> str | None:
        return geometry.neighbour(self._api.place.need_project().layout, self._api.place.need_pane().id, side)
