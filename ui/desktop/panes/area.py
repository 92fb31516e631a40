"""The current project's panes. A frame lives as long as its pane, and is only ever moved, hidden or shown."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QMouseEvent,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from talkak.proto.errors import TalkakError
from talkak.proto.messages.workspace import Layout, LayoutResize, PaneMove
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import dragging, paint, theme
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.layout import discard
from talkak.ui.desktop.panes import geometry
from talkak.ui.desktop.panes.frame import RADIUS, PaneFrame

GAP = 6


class PaneArea(QWidget):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__()
        self._api = api
        self.frames: dict[str, PaneFrame] = {}
        self.dividers: list[Divider] = []
        self._layout: Layout | None = None
        self._arranging = False
        self._landing = _Landing(self)
        self._landing.hide()
        self.setAcceptDrops(True)
        api.model.workspace_changed.connect(self._follow)
        api.place.changed.connect(self._follow)
        theme.events.changed.connect(self._follow)
        api.model.status_changed.connect(self._refresh)
        api.indicators.pane_changed.connect(self._refresh)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._focus_moved)

    def take_keyboard(self) -> None:
        """Give the current pane the keyboard. With no pane, the window keeps the keyboard until there is one."""
        frame = self.frames.get(self._api.place.pane.id) if self._api.place.pane else None
        if not Sheet.over(self.window()):
            (frame if frame and frame.isVisible() else self.window()).setFocus()

    def preview(self, gap: geometry.Gap, weights: list[float]) -> None:
        if self._layout:
            self._layout = geometry.reweighted(self._layout, gap.path, weights)
            self._place()

    def commit(self, gap: geometry.Gap, weights: list[float]) -> None:
        if self._api.place.project:
            resize = LayoutResize(project=self._api.place.project.id, path=list(gap.path), weights=weights)
            self._api.bus.ask(resize, on_error=self._refused)

    def shutdown(self) -> None:
        for pane in list(self.frames):
            self._drop(pane)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def showEvent(self, event: object) -> None:
        self._follow()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dragging.carried(event, "pane")))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        move = self._aim(event)
        self._landing.setVisible(bool(move))
        self._landing.raise_()
        event.setAccepted(bool(move))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._landing.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self._landing.hide()
        if move := self._aim(event):
            here = self._api.place.need_project().id
            self._api.bus.ask(move, lambda _: self._api.place.select(move.pane, here))

    def _aim(self, event: QDropEvent) -> PaneMove | None:
        pane, point = self._api.model.panes.get(dragging.carried(event, "pane")), event.position().toPoint()
        for frame in self.frames.values():
            if pane and frame.pane != pane.id and frame.isVisible() and frame.geometry().contains(point):
                side, room = geometry.drop_at(frame.geometry(), point)
                if side != "swap" or pane.project == self._api.model.panes[frame.pane].project:
                    self._landing.setGeometry(room)
                    return PaneMove(pane=pane.id, beside=frame.pane, side=side)
        return None

    def _follow(self) -> None:
        project, focused = self._api.place.project, self.window().focusWidget()
        had_keyboard = not focused or focused is self.window() or self.isAncestorOf(focused)
        # Hiding the frame that has the keyboard hands it to any other, which is not the user's choice.
        self._arranging = True
        for pane in self.frames.keys() - self._api.model.panes.keys():
            self._drop(pane)
        self._layout = self._api.place.zoomed or project.layout if project else None
        for divider in self.dividers:
            divider.release()
        self._place()
        for pane in self.frames:
            self._refresh(pane)
        if had_keyboard and self.isVisible() and not self._keyboard_is_in_current():
            self.take_keyboard()
        self._arranging = False

    def _keyboard_is_in_current(self) -> bool:
        frame, focused = (
            self.frames.get(self._api.place.pane.id) if self._api.place.pane else None,
            self.window().focusWidget(),
        )
        return bool(frame and focused and frame.view.isAncestorOf(focused))

    def _place(self) -> None:
        if not self.isVisible():
            return  # the area's size is not final, and every wrong size would reach the programs
        current = self._api.place.pane
        rects, gaps = geometry.arrange(self._layout, self.rect(), GAP, current.id if current else None)
        for pane in rects.keys() - self.frames.keys():
            self.frames[pane] = PaneFrame(self._api, pane, self)
            self._api.terminal_views[pane] = self.frames[pane].view
        for pane, frame in self.frames.items():
            if pane in rects:
                frame.setGeometry(rects[pane])
            frame.setVisible(pane in rects)
        self.dividers += [Divider(self) for _ in range(len(gaps) - len(self.dividers))]
        for index, divider in enumerate(self.dividers):
            divider.sit_in(gaps[index] if index < len(gaps) else None)

    def _refresh(self, pane: str) -> None:
        if pane in self.frames and pane in self._api.model.panes and not self.frames[pane].isHidden():
            self.frames[pane].refresh()

    def _drop(self, pane: str) -> None:
        self._api.terminal_views.pop(pane).shutdown()
        discard(self.frames.pop(pane))

    def _refused(self, error: TalkakError) -> None:
        self._api.complain(error)
        self._follow()

    def _focus_moved(self, _: QWidget | None, focused: QWidget | None) -> None:
        if not focused or self._arranging or self._keyboard_is_in_current():
            return
        for frame in list(self.frames.values()):
            if frame.isVisible() and frame.view.isAncestorOf(focused):
                self._api.place.select(frame.pane)


class Divider(QWidget):
    """Drag it to resize; a double click shares the split evenly."""

    def __init__(self, area: PaneArea) -> None:
        super().__init__(area)
        self._area = area
        self._gap: geometry.Gap | None = None
        self._held: tuple[geometry.Gap, QPointF] | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sit_in(self, gap: geometry.Gap | None) -> None:
        self._gap = gap
        self.setVisible(bool(gap))
        if gap:
            self.setGeometry(gap.rect)
            self.setCursor(Qt.CursorShape.SplitHCursor if gap.split.direction == "row" else Qt.CursorShape.SplitVCursor)

    def release(self) -> None:
        """The tree has changed under the drag."""
        self._held = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = (self._gap, event.globalPosition()) if self._gap else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            gap, moved = self._held[0], event.globalPosition() - self._held[1]
            share = (moved.x() if gap.split.direction == "row" else moved.y()) / gap.span
            self._area.preview(gap, geometry.shifted(gap.split.weights, gap.after, share))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held and self._gap and self._gap.split != self._held[0].split:
            self._area.commit(self._gap, self._gap.split.weights)
        self.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._gap:
            self._area.commit(self._gap, [1] * len(self._gap.split.weights))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.underMouse():
            with paint.smooth(self) as painter:
                paint.draw_box(painter, self.rect().adjusted(2, 2, -2, -2), theme.color("accent", 0.7), radius=1)


class _Landing(QWidget):
    """Where a dragged pane would go."""

    def __init__(self, area: PaneArea) -> None:
        super().__init__(area)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            paint.draw_box(painter, self.rect(), theme.color("accent", 0.2), theme.color("accent"), RADIUS)
