"""The list of nodes by day, with its filters."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from typing import Any, get_args

from talkak.proto.errors import TalkakError
from talkak.proto.messages.graph import GraphChanged, GraphList, Node, Nodes, NodeType, Provenance
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.graph import looks
from talkak.ui.desktop.kit.controls import LineEdit, Select
from talkak.ui.desktop.kit.layout import STRETCH, Box, Divider, column, row
from talkak.ui.desktop.kit.rows import ListRow, RowList

PAGE, BEST_MATCHES = 100, 40


class Timeline(Box):
    def __init__(self, api: FeatureApi, changed: Callable[[], object], failed: Callable[[TalkakError], object]) -> None:
        """`changed` runs when rows have arrived."""
        super().__init__(gap=0)
        self.project: str | None = None
        self._api, self._changed = api, changed
        self._nodes: list[Node] = []
        self._next: str | None = None
        self.loading = True
        self.list, self.field = RowList(), LineEdit("Filter by words", icon="magnifying-glass")
        self.type = Select({"": "All types"} | {kind: kind.capitalize() for kind in get_args(NodeType)}, self.restart)
        levels = {level: level.capitalize() for level in get_args(Provenance)}
        self.provenance = Select({"": "Any provenance"} | levels, self.restart)
        self.standing = Select({"": "Current", "stale": "Stale", "past": "With past"}, self.restart)
        filters = row(self.type, self.provenance, self.standing, STRETCH, gap=6)
        self.add(column(self.field, filters, pad=12), Divider(), (self.list, 1))
        self.field.steers = self.list
        self.field.textChanged.connect(self.restart)
        self.list.near_end.connect(self._ask_older)
        self.live = api.bus.live(self, self._request, self._show_newest, failed, on=[GraphChanged], pace=0.25)

    @property
    def filters(self) -> dict[str, Any]:
        """The filters that the timeline shares with the map."""
        chosen = {"types": self.type.value, "provenances": self.provenance.value}
        return {name: [value] for name, value in chosen.items() if value}

    @property
    def filtered(self) -> bool:
        return bool(self.filters or self.field.text().strip() or self.standing.value == "stale")

    def restart(self, *_: object) -> None:
        self._nodes, self._next, self.loading = [], None, True
        self.live.refresh()

    def _request(self, after: str | None = None) -> GraphList | None:
        if not self.project:
            return None
        chosen: dict[str, Any] = self.filters | ({self.standing.value: True} if self.standing.value else {})
        text = self.field.text().strip()[:2000]
        return GraphList(project=self.project, text=text, after=after, limit=BEST_MATCHES if text else PAGE, **chosen)

    def _show_newest(self, page: Nodes) -> None:
        """Older pages stay if the new first page still reaches them."""
        ids = [node.node_id for node in self._nodes]
        joins = page.next and page.nodes[-1].node_id in ids
        older = self._nodes[ids.index(page.nodes[-1].node_id) + 1 :] if joins else []
        self._next = self._next if older else page.next
        self._show([*page.nodes, *older])

    def _ask_older(self) -> None:
        after, self._next = self._next, None
        if after and (request := self._request(after)):

            def arrived(page: Nodes) -> None:
                if self._nodes and request == self._request(after):
                    self._next = page.next
                    self._show([*self._nodes, *page.nodes])

            self._api.bus.ask(request, arrived, owner=self)

    def _show(self, nodes: list[Node]) -> None:
        nodes = list({node.node_id: node for node in reversed(nodes)}.values())[::-1]
        if nodes != self._nodes or self.loading:
            self._nodes, fresh, self.loading = nodes, self.loading, False
            self.list.set_rows(list(self._rows()), keep=not fresh)
        self._changed()

    def _rows(self) -> Iterator[ListRow]:
        heading, ranked = "", bool(self.field.text().strip())
        for node in self._nodes:
            when = datetime.fromtimestamp(node.at)
            if (day := _day(when.date())) != heading and not ranked:
                heading = day
                yield ListRow(f"day {day}", day, heading=True)
            chips = [mark for mark in looks.marks(node) if mark[0] != "confirmed"]
            meta = day if ranked else f"{when:%H:%M}"
            yield ListRow(node.node_id, node.title, _detail(node), meta, *looks.KINDS[node.node_type], chips)


def _day(day: date) -> str:
    today = date.today()
    recent = {0: "Today", 1: "Yesterday"}.get((today - day).days)
    return recent or f"{day.day} {day:%b}" + ("" if day.year == today.year else f" {day.year}")


def _detail(node: Node) -> str:
    e = node.evidence
    if node.node_type == "change":
        return f"Commit {e.commit:.7} · {e.author}"
    evidence = e.command or (e.path != "." and e.path) or (e.commit and f"commit {e.commit:.7}")
    return f"{node.node_type.capitalize()} · {evidence}" if evidence else node.node_type.capitalize()
