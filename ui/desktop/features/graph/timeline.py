"""The list of nodes by day, with its filters."""

from collections.abc import Callable, Iterator
from typing import Any, get_args

from talkak.proto.errors import TalkakError
from talkak.proto.messages.graph import GraphChanged, GraphList, Node, Nodes, NodeType, Provenance
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.features.graph import looks
from talkak.ui.desktop.kit.controls import LineEdit, Select
from talkak.ui.desktop.kit.layout import STRETCH, Box, Rule, column, row
from talkak.ui.desktop.kit.rows import Row, RowList
from talkak.ui.graph_text import cited
from talkak.ui.moments import minute

PAGE = 100


class Timeline(Box):
    def __init__(self, desk: Desk, changed: Callable[[], object], failed: Callable[[TalkakError], object]) -> None:
        """`changed` runs when rows have arrived."""
        super().__init__(gap=0)
        self.project: str | None = None
        self._desk, self._changed = desk, changed
        self._nodes: list[Node] = []
        self._next: str | None = None
        self.loading = True
        self.list, self.field = RowList(), LineEdit("Filter by words", icon="magnifying-glass")
        self.type = Select({"": "All types"} | {kind: kind.capitalize() for kind in get_args(NodeType)}, self.restart)
        levels = {level: level.capitalize() for level in get_args(Provenance)}
        self.provenance = Select({"": "Any provenance"} | levels, self.restart)
        self.standing = Select({"": "Current", "stale": "Stale", "past": "With past"}, self.restart)
        filters = row(self.type, self.provenance, self.standing, STRETCH, gap=6)
        self.add(column(self.field, filters, pad=12), Rule(), (self.list, 1))
        self.field.steers = self.list
        self.field.textChanged.connect(self.restart)
        self.list.near_end.connect(self._ask_older)
        self.live = desk.live(self, self._request, self._show_newest, failed, on=[GraphChanged], pace=0.25)

    @property
    def filters(self) -> dict[str, Any]:
        """Those that the map has too."""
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
        return GraphList(project=self.project, text=self.field.text()[:2000], after=after, limit=PAGE, **chosen)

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

            self._desk.ask(request, arrived, owner=self)

    def _show(self, nodes: list[Node]) -> None:
        nodes = list({node.node_id: node for node in reversed(nodes)}.values())[::-1]
        if nodes != self._nodes or self.loading:
            self._nodes, fresh, self.loading = nodes, self.loading, False
            self.list.set_rows(list(self._rows()), keep=not fresh)
        self._changed()

    def _rows(self) -> Iterator[Row]:
        day, ranked = "", bool(self.field.text().strip())
        for node in self._nodes:
            date, _, clock = minute(node.at).partition(" ")
            if date != day and not ranked:
                day = date
                yield Row(f"day {date}", date, heading=True)
            icon, tone = looks.KINDS[node.node_type]
            # A commit is always confirmed, and most rows are commits.
            chips = looks.marks(node)[node.node_type == "change" :]
            detail = " · ".join(filter(None, (node.evidence.author or node.node_type.capitalize(), cited(node))))
            yield Row(node.node_id, node.title, detail, date if ranked else clock, icon, tone, chips)
