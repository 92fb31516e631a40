"""Since you left: a count for each kind of news, over the items themselves. Each item opens its evidence."""

import time
from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from talkak.proto.errors import TalkakError
from talkak.proto.messages.brief import Brief, BriefGet, BriefItem, BriefSection, Present
from talkak.proto.messages.cards import CardAdded, CardsErased
from talkak.proto.messages.graph import GraphChanged
from talkak.proto.messages.receipts import ReceiptsChanged
from talkak.proto.messages.status import PaneState
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.gauges.clock import InSightClock
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.controls import ENTER_KEYS, Button, Segmented
from talkak.ui.desktop.kit.labels import Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Divider, row
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.brief import BRIEF_TITLES
from talkak.ui.text.moments import ago, moment

ROWS_IN_SIGHT = 4
_LOOKS: dict[BriefSection, tuple[str, Tone, str]] = {
    "failed": ("Failed", "danger", "x-circle-fill"),
    "unproven": ("Unproven", "warning", "shield-warning"),
    "waiting": ("Waiting", "warning", "warning-circle-fill"),
    "verified": ("Verified", "success", "shield-check"),
    "finished": ("Finished", "muted", "check-circle"),
    "commits": ("Commits", "accent", "git-commit"),
}
_SPANS = {0: "Away", 86400: "24 h", 7 * 86400: "7 days"}


class Count(QAbstractButton):
    def __init__(self, section: BriefSection, toggled: Callable[[BriefSection], object]) -> None:
        super().__init__()
        self._section, self.count = section, "–"
        self.setCheckable(True)
        self.setAccessibleName(_LOOKS[section][0])
        self.setToolTip(BRIEF_TITLES[section])
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: toggled(section))

    def text(self) -> str:
        return f"{self.count} {_LOOKS[self._section][0]}"

    def sizeHint(self) -> QSize:
        return QSize(theme.scaled(90), theme.scaled(58))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.click() if event.key() in ENTER_KEYS else super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        (label, tone, icon), some = _LOOKS[self._section], self.count not in ("0", "–")
        figure = QRect(10, 4, self.width() - 12, theme.scaled(30))
        below = QRect(8, figure.bottom(), theme.scaled(16), theme.scaled(18))
        with paint.smooth(self) as painter:
            ground = theme.color("text", 0.08 if self.isChecked() else 0.04 * self.underMouse())
            paint.draw_box(painter, self.rect(), ground, theme.color("accent") if self.hasFocus() else None)
            paint.draw_text(painter, figure, self.count, "figure", "text" if some else theme.color("faint", 0.6))
            paint.draw_icon(painter, below, icon, tone if some else "faint", 13)
            below.setRect(below.right() + 4, below.y(), self.width() - below.right() - 4, below.height())
            paint.draw_text(painter, below, label, "small", "muted" if some else "faint")


class BriefCard(BorderedBox):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=0, pad=(0, 10, 0, 2))
        self._api = api
        self.shown: Brief | None = None
        self._only: BriefSection | None = None
        self._title, self._since = Label("Since you left", "heading"), Label(style="small", tone="faint")
        self._span = Segmented(_SPANS, lambda _: self._live.refresh())
        self._counts = {section: Count(section, self._choose) for section in _LOOKS}
        self._items, self._note = RowList(), Text(style="small", tone="faint")
        self._items.setMinimumHeight(theme.scaled(32) * ROWS_IN_SIGHT + 12)
        self._items.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._items.chosen.connect(lambda chosen: self._open(chosen.value))
        self._note.setContentsMargins(16, 10, 16, 8)
        read = Button("", self._mark_read, "ghost", icon="checks", tip="Mark as read", small=True)
        self.add(row(self._title, (self._since, 1), self._span, read, pad=(16, 0, 10, 6)))
        self.add(row(*((count, 1) for count in self._counts.values()), gap=2, pad=(6, 0, 6, 6)))
        self.add(Divider(), self._note, (self._items, 100), STRETCH)
        changes = (PaneState, ReceiptsChanged, CardAdded, CardsErased, GraphChanged)
        self._live = api.bus.live(self, self._request, self._show, self._failed, on=changes, pace=0.5)
        InSightClock(self, 60, self._live.refresh)

    def _request(self) -> BriefGet:
        # The start is rounded to the minute, so that two requests in a row are equal.
        return BriefGet(since=time.time() // 60 * 60 - self._span.value if self._span.value else None)

    def _mark_read(self) -> None:
        self._api.bus.ask(Present(caught_up=True), lambda _: self._span.choose(0), owner=self)

    def _choose(self, section: BriefSection) -> None:
        self._only = None if section == self._only else section
        for name, count in self._counts.items():
            count.setChecked(name == self._only)
        if self.shown:
            self._show(self.shown)

    def _failed(self, error: TalkakError) -> None:
        self._note.set(str(error), "warning")
        self._note.show()

    def _show(self, brief: Brief) -> None:
        self.shown, now = brief, time.time()
        self._title.set("Since you left" if brief.since_left else f"The last {_SPANS[self._span.value or 86400]}")
        self._since.set(f"{moment(brief.since, now)}, {ago(brief.since, now)}" if brief.since_left else "")
        rows = []
        for section, count in self._counts.items():
            items: list[BriefItem] = getattr(brief, section)
            count.count = f"{len(items)}{'+' if section in brief.more else ''}"
            count.update()
            rows += [self._row(section, item, now) for item in items if self._is_listed(section, item)]
        if rows != list(self._items.rows):
            self._items.set_rows(rows)
        if not self._items.hasFocus():
            self._items.clearSelection()
        quiet = "Nothing of this kind." if self._only else "Nothing has happened, and no one waits for you."
        quiet = (
            "The tiles below have all of it." if not self._only and any(getattr(brief, s) for s in _LOOKS) else quiet
        )
        self._note.set(" ".join(brief.missing) or quiet, "warning" if brief.missing else "faint")
        self._note.setVisible(bool(brief.missing) or not rows)
        self._items.setVisible(bool(rows))

    def _is_listed(self, section: BriefSection, item: BriefItem) -> bool:
        """What an agent's tile says is listed only when its count is chosen."""
        status = self._api.model.statuses.get(item.pane or "")
        on_tile = section in ("waiting", "verified", "finished") and bool(status and status.agent)
        return section == self._only if self._only else not on_tile

    def _row(self, section: BriefSection, item: BriefItem, now: float) -> ListRow:
        _, tone, icon = _LOOKS[section]
        name = self._api.model.pane_title(item.pane) if item.pane and item.pane in self._api.model.panes else ""
        text = "  —  ".join(filter(None, (name, item.text, item.detail.replace("`", ""))))
        meta = f"{self._api.model.project_name(item.project)} · {ago(item.at, now)}"
        return ListRow(f"{section} {item.receipt or item.node or item.pane}", text, "", meta, icon, tone, value=item)

    def _open(self, item: BriefItem) -> None:
        if item.receipt:
            self._api.run("receipts.open", pane=item.pane, receipt=item.receipt)
        elif item.node:
            self._api.run("graph.open", project=item.project, node=item.node)
        elif item.pane:
            self._api.navigator.show_pane(item.pane)
