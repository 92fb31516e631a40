"""The page: the timeline beside the chosen thing."""

from typing import Any

from PySide6.QtCore import QEvent, QTimer

from talkak.proto.errors import TalkakError
from talkak.proto.messages.graph import GraphChanged, GraphRebuild, GraphRejected, Rejection, Rejections
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.graph import dialogs
from talkak.ui.desktop.features.graph.focus import Focus
from talkak.ui.desktop.features.graph.timeline import Timeline
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import Button, Select
from talkak.ui.desktop.kit.labels import Chip
from talkak.ui.desktop.kit.layout import Columns
from talkak.ui.desktop.kit.page import View
from talkak.ui.desktop.kit.rows import ListRow

RECHECK_SECONDS = 10  # nothing announces a file that the user edits, and that makes a fact stale


class GraphPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Graph")
        self._api = api
        self._rejections: list[Rejection] = []
        self._pinned = False  # opened on one node, which the list's first row must not displace
        self.timeline = Timeline(api, self._rows_arrived, self._failed)
        self.focus = Focus(api, lambda: self.timeline.filters)
        self._projects: Select[str] = Select({"": ""}, lambda project: self.open(project=project))
        self._rejected = Chip("", "warning", "prohibit", lambda: dialogs.show_rejected(api, self._rejections))
        why = Button("Why…", lambda: api.run("graph.why", project=self.timeline.project), "ghost", icon="question")
        add = Button("Add a fact", lambda: api.run("graph.add", project=self.timeline.project), "ghost", icon="plus")
        rebuild = Button(on_click=self._rebuild, kind="ghost", icon="arrows-clockwise", tip="Rebuild the index")
        self.tools.add(self._rejected, why, add, rebuild, self._projects)
        self._rejected.hide()
        self.set_content(Columns(self.timeline, self.focus, widths=(theme.scaled(400),)))
        self.setFocusProxy(self.timeline.field)
        self.timeline.list.selected.connect(self._selected)
        self.timeline.list.chosen.connect(self._selected)
        self._refusals = api.bus.live(self, self._ask_rejected, self._show_rejected, on=[GraphChanged], pace=1)
        self._recheck = QTimer(self, interval=1000 * RECHECK_SECONDS)
        self._recheck.timeout.connect(self._look_again)
        api.model.workspace_changed.connect(self._workspace_changed)

    def open(self, **arguments: Any) -> None:
        """Takes `project` and `node`."""
        projects = {project.id: project.name for project in self._api.model.workspace.projects if project.folders}
        wanted = (arguments.get("project"), self._api.place.project and self._api.place.project.id, *projects)
        project = next((found for found in wanted if found in projects), None)
        self.tools.setVisible(bool(project))
        if not project:
            self.timeline.project = None
            self.show_empty("share-network", "No project yet", "Add a folder, and its commits and facts appear here.")
            return
        self.show_content()
        self._projects.set_options(projects)
        self._projects.set_value(project)
        if project != self.timeline.project:
            self.timeline.project, self._pinned = project, False
            self.timeline.restart()
            self.focus.centre_on(project, None)
            self._refusals.refresh()
        if node := arguments.get("node"):
            self.timeline.list.select(node)
            self.focus.centre_on(project, node)
            self._pinned = self.timeline.loading
        self.setFocus()

    def showEvent(self, event: QEvent) -> None:
        self._recheck.start()

    def hideEvent(self, event: QEvent) -> None:
        self._recheck.stop()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._look_again()
        return super().event(event)

    def _look_again(self) -> None:
        self.timeline.live.changed()
        self.focus.live.changed()

    def _workspace_changed(self) -> None:
        if self.isVisible() and all(p.id != self.timeline.project for p in self._api.model.workspace.projects):
            self.open()

    def _selected(self, row: ListRow) -> None:
        if not self._pinned:
            self.focus.centre_on(self.timeline.project, row.key)

    def _rows_arrived(self) -> None:
        if self._pinned and self.focus.ref:
            self.timeline.list.select(self.focus.ref)
        elif not self.timeline.list.rows:
            self.focus.centre_on(self.timeline.project, None)
            if self.timeline.filtered:
                self.focus.show_message("funnel", "Nothing matches", "Loosen a filter to see more.")
            else:
                hint = "Commits, failing checks and what agents learn appear here as they happen."
                self.focus.show_message("share-network", "No facts yet", hint)
        self._pinned = False

    def _failed(self, error: TalkakError) -> None:
        self.focus.show_message("warning", "The graph cannot be shown now", str(error))

    def _ask_rejected(self) -> GraphRejected | None:
        return GraphRejected(project=self.timeline.project) if self.timeline.project else None

    def _show_rejected(self, found: Rejections) -> None:
        self._rejections = found.rejections
        self._rejected.set(f"{len(found.rejections)} rejected")
        self._rejected.setVisible(bool(found.rejections))

    def _rebuild(self) -> None:
        request = GraphRebuild(project=self.timeline.project or "")
        self._api.bus.ask(request, lambda _: self._api.toast("The index was rebuilt from the log."))
