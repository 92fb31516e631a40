"""Everything that waits, oldest first, beside the one that is chosen."""

import time
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent

from talkak.proto.messages.inbox import (
    Decision,
    Decisions,
    Inbox,
    InboxChanged,
    InboxDecided,
    InboxHistory,
    InboxList,
    Item,
)
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.inbox.request import RequestView, look_of, origin_of
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.layout import Columns, column
from talkak.ui.desktop.kit.page import EmptyState, View
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.values import duration
from talkak.ui.text.visible import visible
from talkak.ui.text.waits import without_item

AGE_SECONDS = 10
SETTLING_MILLISECONDS = 700  # a pane is blocked for a moment before its item comes, and after it has gone
_NOTHING = ("tray", "Nothing waits for you", "Permission requests, questions and plans of all agents come here.")
_SETTLED = ("check", "That request was settled elsewhere", "Choose the next one from the list.")
_OUTCOMES: dict[str, tuple[str, Tone]] = {"allowed": ("check", "muted"), "answered": ("check", "muted")}


class InboxPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Inbox")
        self._api = api
        self._items: list[Item] = []
        self._decisions: list[Decision] = []
        self._itemless: list[str] = []
        self._told_itemless: list[str] = []
        self._settling = QTimer(self, singleShot=True, interval=SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self._tell_itemless)
        for changed in (
            api.model.status_changed,
            api.model.workspace_changed,
        ):  # a closed pane's status goes with the latter
            changed.connect(self._find_itemless)
        self._wanted: dict[str, Any] = {}
        self._paused = False
        self._list, self._side = RowList(), column()
        self._request: RequestView | None = None
        self._list.selected.connect(self._choose)
        self._list.chosen.connect(self._enter)
        self.set_content((Columns(self._list, self._side, widths=(360,)), 1))
        self.setFocusProxy(self._list)
        api.bus.live(self, InboxList, self._set_items, self.show_error, on=[InboxChanged], pace=0.02)
        api.bus.live(self, InboxHistory, self._set_decisions, on=[InboxDecided])
        ages = QTimer(self, interval=AGE_SECONDS * 1000)
        ages.timeout.connect(self._age)
        ages.start()

    def open(self, **arguments: Any) -> None:
        """`pane=` goes to that pane's oldest item."""
        self._wanted, self._paused = arguments, False
        self._draw()
        self._list.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._choose(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self._request and self._request.shortcut(event)):
            super().keyPressEvent(event)

    def _age(self) -> None:
        if self.isVisible():
            self._paused &= bool(self._items)
            self._draw()

    def _set_items(self, inbox: Inbox) -> None:
        self._items = inbox.items
        self._find_itemless()
        self._draw()
        self._wanted = {}

    def _find_itemless(self) -> None:
        waits = without_item(self._api.model.statuses.values(), self._items)
        found = [status.pane for status in waits if status.pane in self._api.model.panes]
        if found != self._itemless:
            self._itemless = found
            self._settling.start()

    def _tell_itemless(self) -> None:
        self._told_itemless = self._itemless
        if self.isVisible():
            self._draw()

    def _set_decisions(self, history: Decisions) -> None:
        self._decisions = history.decisions
        self._draw()

    def _draw(self) -> None:
        before = self._list.current
        rows = [self._row(item) for item in self._items]
        settled = [self._settled_row(decision) for decision in self._decisions]
        itemless = [self._pane_row(pane) for pane in self._told_itemless if pane in self._itemless]
        self.subtitle.set(f"{len(rows) + len(itemless)} waiting" if rows or itemless else "")
        for title, group in (("To answer in the pane", itemless), ("Decided", settled)):
            rows += [ListRow(title, title, heading=True), *group] if group else []
        self.show_content() if rows else self.show_empty(*_NOTHING)
        self._list.blockSignals(True)
        self._list.set_rows(rows)
        wanted = next((item for item in self._items if item.pane == self._wanted.get("pane")), None)
        current = self._list.current
        if wanted:
            self._list.select(wanted.id)
        elif not (self._request and before and current and before.key == current.key):
            # Keys meant for a request that was settled elsewhere must not reach the next one.
            self._paused |= bool(self._request and self._request.unanswered)
            if self._items and not self._paused:
                self._list.select(self._items[0].id)
            elif itemless and not self._items:
                self._list.select(current.key if current and current in itemless else itemless[0].key)
            else:
                self._list.setCurrentIndex(self._list.rootIndex())
        self._list.blockSignals(False)
        self._choose(self._list.current)

    def _choose(self, row: ListRow | None) -> None:
        shown = row.value if row else None
        if self._request and self._request.shows(shown):
            self._request.offer_always(shown.always if isinstance(shown, Item) else "")
            return
        had_focus = self._side.isAncestorOf(self.window().focusWidget())
        self._request = RequestView(self._api, shown) if shown else None
        self._paused &= not shown
        self._side.replace((self._request or self._instead_of_request(row), 1))
        if had_focus:
            self._list.setFocus()

    def _instead_of_request(self, row: ListRow | None) -> EmptyState:
        if not row:
            return EmptyState(*(_SETTLED if self._items else _NOTHING))
        go = Button("Go to pane", lambda: self._enter(row), "primary", icon="arrow-right", tip="Go to pane   Enter")
        return EmptyState("terminal-window", row.title, "The agent takes an answer to this only in its pane.", go)

    def _enter(self, row: ListRow) -> None:
        self._request.setFocus() if self._request else self._api.navigator.show_pane(row.key)

    def _pane_row(self, pane: str) -> ListRow:
        api, status = self._api, self._api.model.statuses[pane]
        origin = f"{api.model.project_name(status.project)} · {api.model.pane_title(pane)}"
        return ListRow(pane, status.detail, origin, duration(time.time() - status.since), "terminal-window", "warning")

    def _row(self, item: Item) -> ListRow:
        _, icon, tone = look_of(item)
        age, origin = duration(time.time() - item.at), origin_of(self._api, item)
        return ListRow(item.id, visible(item.summary), origin, age, icon, tone, mono=item.syntax == "shell", value=item)

    def _settled_row(self, decision: Decision) -> ListRow:
        icon, tone = _OUTCOMES.get(decision.outcome, ("x", "faint"))
        row = self._row(decision.item)
        detail, age = f"{decision.outcome.capitalize()} · {row.detail}", duration(time.time() - decision.at)
        return row._replace(key=f"settled {row.key}", detail=detail, meta=age, icon=icon, tone=tone, value=decision)
