"""The chosen thing: what it says, what can be done with it, and its map or its evidence."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from talkak.proto.errors import NotFound, TalkakError
from talkak.proto.messages import graph as m
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.graph import dialogs, looks
from talkak.ui.desktop.features.graph.map import GraphMap
from talkak.ui.desktop.kit.code import CodeView, DiffView
from talkak.ui.desktop.kit.controls import Button, CopyButton, Segmented
from talkak.ui.desktop.kit.labels import Chip, Icon, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, Box, Divider, Scroll, column, row
from talkak.ui.desktop.kit.page import PAD, EmptyState
from talkak.ui.text.graph import cited
from talkak.ui.text.moments import minute

THINGS_ON_MAP = {1: 25, 2: 14}
BODY_LINES, BODY_CHARACTERS = 4, 400
_TO_TURN = ("made_in", "arose_in", "claimed_in")
_SOURCES = {"git": "from git", "agent": "from an agent", "record": "from the record", "user": "from you"}


class Focus(Box):
    def __init__(self, api: FeatureApi, filters: Callable[[], dict[str, Any]]) -> None:
        super().__init__(gap=0)
        self.project: str | None = None
        self.ref: str | None = None
        self._api, self._filters = api, filters
        self._found: m.Neighbourhood | None = None
        self._trail: list[str] = []
        self.map, self._head, self._evidence = GraphMap(), column(gap=6, pad=PAD), column(gap=0)
        self._scroll, self._stack = Scroll(self.map), QStackedWidget()
        self._stack.addWidget(self._scroll)
        self._stack.addWidget(self._evidence)
        self.tabs = Segmented({"map": "Map", "evidence": "Evidence"}, lambda _: self._turn())
        self._depth = Segmented({1: "One step", 2: "Two steps"}, lambda _: self.live.refresh(), 2)
        self._back = Button(on_click=self._go_back, kind="ghost", icon="arrow-left", tip="Previous centre", small=True)
        self._more = Label(style="small", tone="faint")
        self._bar = row(self._back, self.tabs, (self._more, 1), self._depth, pad=(PAD - 6, 6, PAD - 6, 6))
        self.add(self._head, Divider(), self._bar, (self._stack, 1))
        self.map.chosen.connect(self._follow)
        self.map.reached.connect(self._reveal)
        self.live = api.bus.live(self, self._request, self._show, self._failed, on=[m.GraphChanged], pace=0.25)

    def centre_on(self, project: str | None, ref: str | None, trail: list[str] | None = None) -> None:
        self.project, self.ref, self._trail = project, ref, trail or []
        self._back.setEnabled(bool(self._trail))
        self.live.refresh()

    def show_message(self, icon: str, title: str, hint: str) -> None:
        self._found = None
        self._evidence.replace((EmptyState(icon, title, hint), 1))
        self._stack.setCurrentWidget(self._evidence)
        self._head.hide()
        self._bar.hide()

    def _request(self) -> m.GraphAround | None:
        if not self.ref:
            return None
        size: dict[str, Any] = {"depth": self._depth.value, "limit": THINGS_ON_MAP[self._depth.value]}
        return m.GraphAround(project=self.project, ref=self.ref, **size, **self._filters())

    def _follow(self, ref: str) -> None:
        if ref == self.ref:
            self.tabs.choose("evidence")
        elif self.ref:
            self.centre_on(self.project, ref, [*self._trail, self.ref])

    def _go_back(self) -> None:
        self.centre_on(self.project, self._trail[-1], self._trail[:-1])

    def _failed(self, error: TalkakError) -> None:
        if isinstance(error, NotFound):
            self.ref = None
        self.show_message("warning", "This cannot be shown now", str(error))

    def _show(self, found: m.Neighbourhood) -> None:
        before, self._found = self._found, found
        if found == before:
            return
        self.map.show_around(found)
        self._note_more()
        if not before or (before.node, before.things[0]) != (found.node, found.things[0]):
            self._head.replace(*self._describe(found))
            self._head.show()
            self._bar.show()
            self._turn()
            QTimer.singleShot(0, self, lambda: self._reveal(self.map.boxes[self.map.centre].center(), 10_000))

    def _note_more(self) -> None:
        cut = self._found and self._found.more and self.tabs.value == "map"
        self._more.set("Only the newest are drawn" if cut else "")

    def _reveal(self, point: QPoint, margin: int = 40) -> None:
        self._scroll.ensureVisible(point.x(), point.y(), 0, min(margin, self._scroll.viewport().height() // 2))

    def _describe(self, found: m.Neighbourhood) -> Iterator[QWidget]:
        thing, node = found.things[0], found.node
        yield row(Icon(*looks.KINDS[thing.kind], 18), (Text(thing.label, "heading"), 1))
        told = (thing.kind.capitalize(), node and _SOURCES[node.evidence.source], thing.at and minute(thing.at))
        chips = [Chip(text, tone) for text, tone in looks.marks(node)] if node else []
        yield row(*chips, (Label(" · ".join(map(str, filter(None, told))), "small", "muted"), 1), gap=6)
        if node and node.body:
            start = "\n".join(node.body[:BODY_CHARACTERS].splitlines()[:BODY_LINES])
            yield Text(start if start == node.body else f"{start} …", tone="muted")
        if node and node.reason:
            yield Text(node.reason, "small", "warning" if node.status == "current" else "muted")
        yield row(*self._links(found), STRETCH, *self._verdicts(node), gap=4, pad=(0, 4, 0, 0))

    def _links(self, found: m.Neighbourhood) -> Iterator[QWidget]:
        thing, node, run = found.things[0], found.node, self._api.run
        if node and cited(node):
            yield Chip(
                cited(node)[:80], "accent", "paperclip", lambda: self.tabs.choose("evidence"), "Show the evidence"
            )
        if thing.kind == "receipt":
            receipt = thing.ref.removeprefix("receipt:")
            yield Chip("Receipt", "accent", "receipt", partial(run, "receipts.open", pane=thing.pane, receipt=receipt))
        turns = [edge.target for edge in found.edges if edge.source == thing.ref and edge.type in _TO_TURN]
        turn = next((other for other in found.things if other.ref in turns), thing)
        if turn.session:
            yield Chip(
                "Conversation", "accent", "chats", partial(run, "reader.open", session=turn.session, entry=turn.entry)
            )

    def _verdicts(self, node: m.Node | None) -> Iterator[QWidget]:
        if not node:
            return
        amend = partial(m.GraphAmend, project=node.project, node=node.node_id)
        vouched = node.evidence.source in ("user", "git") and node.provenance == "confirmed"
        if node.stale or node.status == "retired" or (not vouched and node.status == "current"):
            yield Button("Confirm", lambda: self._api.bus.ask(amend(action="confirm")), small=True)
        yield Button("Correct", lambda: dialogs.correct(self._api, node), small=True)
        if node.status != "retired":
            yield Button("Retire", lambda: dialogs.retire(self._api, node), small=True)
        yield CopyButton(lambda: node.node_id, "Copy its id")

    def _turn(self) -> None:
        on_map = self.tabs.value == "map"
        self._stack.setCurrentWidget(self._scroll if on_map else self._evidence)
        self._depth.setVisible(on_map)
        self._note_more()
        if on_map or not self._found:
            return
        thing, node = self._found.things[0], self._found.node
        self._evidence.replace()
        if not node and thing.kind != "file":
            self._evidence.add(
                (EmptyState("chats", "This is part of a conversation", "Open it with the link above."), 1)
            )
            return

        def show(shown: m.Exhibit | TalkakError) -> None:
            if thing.ref == self.ref and self._found:
                self._evidence.replace(*_exhibit(shown, node))

        self._api.bus.ask(m.GraphEvidence(project=self.project, ref=thing.ref), show, show, owner=self)


def _exhibit(shown: m.Exhibit | TalkakError, node: m.Node | None) -> Iterator[tuple[QWidget, int]]:
    if isinstance(shown, TalkakError):
        yield EmptyState("warning", "The evidence cannot be shown", str(shown)), 1
        return
    language = shown.title if shown.kind == "file" else ""
    parts: list[QWidget | tuple[QWidget, int]] = [Label(shown.title, "caption", "faint", path=shown.kind == "file")]
    if node and (len(node.body) > BODY_CHARACTERS or node.body.count("\n") >= BODY_LINES):
        parts.insert(0, CodeView(node.body, fit=12))
    parts.append((DiffView(shown.text) if shown.kind == "diff" else CodeView(shown.text, language), 1))
    yield column(*parts, pad=(PAD, 4, PAD, PAD)), 1
