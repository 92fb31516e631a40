"""A stretch of a conversation that grows at either end as the user scrolls, and lets go of what is far away."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent

from talkak.proto.messages.record import Entry
from talkak.ui.desktop.features.reader.entries import EntryView, view_of
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.layout import STRETCH, Scroll, column, discard, row
from talkak.ui.desktop.kit.page import PAD

MOST_VIEWS = 150
WIDEST = 860


class ConversationScroll(Scroll):
    moved = Signal()  # what is in sight may have come near an end
    jump_wanted = Signal(bool)  # to the very end, or else to the very start

    def __init__(self) -> None:
        self._column = column(gap=2)
        self._column.setMaximumWidth(theme.scaled(WIDEST))
        super().__init__(column(row(STRETCH, (self._column, 1000), STRETCH, gap=0), STRETCH, pad=(PAD, 12)))
        self.views: list[EntryView] = []
        self.following = False  # stays at the end as the conversation grows
        # What stays in place while heights settle: a view and its distance from the top, or the view that was sought.
        self._anchor: tuple[EntryView, int | None] | None = None
        self._restoring = False
        self._settled = QTimer(self, singleShot=True)
        self._settled.timeout.connect(self._settle)
        self.verticalScrollBar().rangeChanged.connect(self._resized)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    @property
    def near_start(self) -> bool:
        return not self._settled.isActive() and self.verticalScrollBar().value() < self.height() // 2

    @property
    def near_end(self) -> bool:
        bar = self.verticalScrollBar()
        return not self._settled.isActive() and bar.maximum() - bar.value() < self.height() // 2

    def start(self, entries: list[Entry], *, sought: int | None, words: Sequence[str], at_end: bool) -> None:
        self.views, self.following = list(map(view_of, entries)), at_end
        self._column.replace(*self.views)
        self._anchor = (self.views[0], 12) if self.views else None
        if sought is not None and self.views:
            view = min(self.views, key=lambda view: abs(view.entry.id - sought))
            view.point_out(words)
            self._anchor = view, None
        self._resized()

    def merge(self, entries: list[Entry], *, at_start: bool) -> bool:
        """Add these, or bring them up to date. True if entries at the other end were let go."""
        known = {view.entry.id: view for view in self.views}
        fresh = [entry for entry in entries if entry.id not in known or known[entry.id].entry.cursor != entry.cursor]
        for entry in fresh:
            old, known[entry.id] = known.get(entry.id), view_of(entry)
            if old and old.unfolded:
                known[entry.id].unfold()
            if self._anchor and self._anchor[0] is old:
                self._anchor = known[entry.id], self._anchor[1]
        ordered = [known[id] for id in sorted(known)]
        kept = ordered[:MOST_VIEWS] if at_start else ordered[-MOST_VIEWS:]
        for view in {*self.views, *ordered} - set(kept):
            self._column.box.removeWidget(view)
            discard(view)
        for place, view in enumerate(kept):
            if view not in self.views:
                self._column.box.insertWidget(place, view)
        self.views = kept
        if fresh:
            self._resized()
        return len(ordered) > len(kept)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.jump_wanted.emit(event.key() == Qt.Key.Key_End)
        else:
            super().keyPressEvent(event)

    def _resized(self) -> None:
        self._restore()
        self._settled.start(30)

    def _settle(self) -> None:
        self._restore()
        self.moved.emit()

    def _restore(self) -> None:
        bar, self._restoring = self.verticalScrollBar(), True
        if self.following:
            bar.setValue(bar.maximum())
        elif self._anchor and self._anchor[0] in self.views:
            view, distance = self._anchor
            if distance is None:
                distance = min(self.height() // 4, self.height() // 2 - view.mark_depth())
            bar.setValue(self._top(view) - distance)
        self._restoring = False

    def _scrolled(self, value: int) -> None:
        if not self._restoring:
            self.following = False
            first = next((view for view in self.views if self._top(view) + view.height() > value), None)
            self._anchor = (first, self._top(first) - value) if first else None
            self.moved.emit()

    def _top(self, view: EntryView) -> int:
        return view.mapTo(self.widget() or self, view.rect().topLeft()).y()
