"""The sidebar's list, and what a click, a key or a drag does in it."""

from collections.abc import Callable, Container

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from talkak.proto.messages.workspace import PaneMove, ProjectMove
from talkak.ui.desktop import menus
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import dragging, paint, theme
from talkak.ui.desktop.kit.controls import ENTER_KEYS
from talkak.ui.desktop.kit.labels import tooltip
from talkak.ui.desktop.kit.rows import Index
from talkak.ui.desktop.sidebar import lines
from talkak.ui.desktop.sidebar.lines import SidebarLine

CLOCK_MILLISECONDS = 30_000  # times in a state show in minutes
GATHER_MILLISECONDS = 30  # many changes of state are drawn once


class _Model(QAbstractListModel):
    def __init__(self, api: FeatureApi, parent: QListView) -> None:
        super().__init__(parent)
        self.api = api
        self.lines: list[SidebarLine] = []
        self.landing = ""  # the project under a drag

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.lines)

    def data(self, index: Index, role: int = 0) -> str | None:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        text = lines.describe(self.api, self.lines[index.row()])
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class _Delegate(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(80, self._model.lines[index.row()].height)

    @paint.faults_reported()
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, rect = self._model.lines[index.row()], option.rect.adjusted(0, 1, 0, -1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        lines.draw(painter, self._model.api, line, rect, bool(option.state & QStyle.StateFlag.State_MouseOver))
        if option.state & QStyle.StateFlag.State_HasFocus or (line.name and line.name == self._model.landing):
            paint.draw_box(painter, rect, None, theme.color("accent"))


class Outline(QListView):
    relisted = Signal()

    def __init__(self, api: FeatureApi, lister: Callable[[FeatureApi, Container[str]], list[SidebarLine]]) -> None:
        super().__init__()
        self._api, self._lister, self._model = api, lister, _Model(api, self)
        self._folded = set(str(api.memory.value("folded", "")).split())
        self._pressed: tuple[SidebarLine, QPoint] | None = None
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self._model))
        self.setAccessibleName("Sidebar")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAcceptDrops(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._soon = QTimer(self, singleShot=True, interval=GATHER_MILLISECONDS)
        self._soon.timeout.connect(self._refresh)
        clock = QTimer(self, interval=CLOCK_MILLISECONDS)
        clock.timeout.connect(self._refresh)
        clock.timeout.connect(api.model.look_at_terminals)
        clock.start()
        for signal in (api.model.status_changed, api.indicators.pane_changed, api.indicators.count_changed):
            signal.connect(self._refresh_soon)
        api.model.workspace_changed.connect(self._refresh)
        api.model.tasks_changed.connect(self._refresh_soon)
        api.place.changed.connect(self._reveal)
        api.navigator.pages.changed.connect(self._reveal)
        theme.events.changed.connect(self.doItemsLayout)
        self._refresh()

    @property
    def lines(self) -> list[SidebarLine]:
        return self._model.lines

    def rect_of(self, name: str) -> QRect:
        return self.visualRect(self._model.index([line.name for line in self.lines].index(name)))

    def text(self) -> str:
        return "\n".join(lines.describe(self._api, line) for line in self.lines)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        line = self._line(self.indexAt(point))
        self._pressed = (line, point) if line and event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed and dragging.far_enough(self._pressed[1], event):
            line, self._pressed = self._pressed[0], None
            if line.kind in ("pane", "wait"):
                dragging.carry(self, "pane", line.name, self._api.model.pane_title(line.name))
            elif line.kind == "project":
                dragging.carry(self, "project", line.name, self._api.model.project_name(line.name))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._pressed:
            return
        (line, point), self._pressed = self._pressed, None
        if line.kind == "project" and point.x() < theme.scaled(lines.SLOT):
            self._fold(line.name, not line.folded)
            return
        self._open(line)
        if line.kind == "project" and point.x() > self.viewport().width() - theme.scaled(lines.SLOT):
            self._api.run("pane.new", project=line.name)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        line = self._line(self.indexAt(event.position().toPoint()))
        inside = theme.scaled(lines.SLOT) < event.position().x() < self.viewport().width() - theme.scaled(lines.SLOT)
        if line and line.kind in ("pane", "project") and inside:
            self._api.run(f"{line.kind}.rename")
        else:
            self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line = self._line(self.currentIndex())
        if line and event.key() in (*ENTER_KEYS, Qt.Key.Key_Space):
            self._open(line)
        elif line and line.kind == "project" and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._fold(line.name, event.key() == Qt.Key.Key_Left)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        line = self._line(self.indexAt(event.pos()))
        if line and line.kind in ("pane", "project"):
            self._open(line)
            (menus.show_pane_menu if line.kind == "pane" else menus.show_project_menu)(self._api, event.globalPos())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dragging.carried(event, "pane") or dragging.carried(event, "project")))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self._land_on(self._project_at(event))
        event.setAccepted(bool(self._model.landing))

    def dragLeaveEvent(self, event: object) -> None:
        self._land_on("")

    def dropEvent(self, event: QDropEvent) -> None:
        api, target = self._api, self._project_at(event)
        self._land_on("")
        pane, project = api.model.panes.get(dragging.carried(event, "pane")), dragging.carried(event, "project")
        if target and pane and pane.project != target:
            api.bus.ask(PaneMove(pane=pane.id, project=target))
        elif target and project:
            api.bus.ask(ProjectMove(project=project, index=[p.id for p in api.model.workspace.projects].index(target)))

    def _project_at(self, event: QDropEvent) -> str:
        line = self._line(self.indexAt(event.position().toPoint())) or self.lines[-1]
        return (
            self._api.model.panes[line.name].project
            if line.kind == "pane"
            else line.name
            if line.kind == "project"
            else ""
        )

    def _land_on(self, project: str) -> None:
        self._model.landing = project
        self.viewport().update()

    def _line(self, index: QModelIndex) -> SidebarLine | None:
        return self.lines[index.row()] if index.isValid() else None

    def _open(self, line: SidebarLine) -> None:
        if line.kind in ("pane", "wait"):
            self._api.navigator.show_pane(line.name)
        elif line.kind == "task":
            self._api.run("board.open", task=line.name)
        elif line.kind == "project":
            self._api.navigator.show_project(line.name)
        else:
            self._api.run(f"{line.name}.open" if line.kind == "page" else "project.add")

    def _fold(self, project: str, folded: bool) -> None:
        self._folded = self._folded | {project} if folded else self._folded - {project}
        self._api.memory.setValue("folded", " ".join(self._folded))
        self._refresh()

    def _refresh_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _refresh(self) -> None:
        if (listed := self._lister(self._api, self._folded)) != self.lines:
            cursor, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
            self._model.beginResetModel()
            self._model.lines = listed
            self._model.endResetModel()
            self.setCurrentIndex(self._model.index(min(cursor, len(listed) - 1)))
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            self.relisted.emit()
        self.viewport().update()

    def _reveal(self) -> None:
        self._refresh()
        for index, line in enumerate(self.lines):
            if lines.is_current(self._api, line):
                self.setCurrentIndex(self._model.index(index))
