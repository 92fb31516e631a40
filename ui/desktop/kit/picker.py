"""Choosing one of many by typing a part of its name."""

import unicodedata
from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import LineEdit
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.layout import Divider, column, row
from talkak.ui.desktop.kit.rows import ListRow, RowList

MOST_IN_SIGHT = 11


def matching(rows: Sequence[ListRow], query: str) -> list[ListRow]:
    """Best first: each word starts a word of the title, is in the title, is in the rest, or spells its initials."""
    words = _folded(query).split()
    ranked = []
    for place, found in enumerate(rows):
        title, rest = _folded(found.title), _folded(" ".join([found.key, *(text for text, _ in found.chips)]))
        initials = "".join(part[0] for part in title.split())
        tests = [(f" {word}" in f" {title}", word in title, word in rest, word in initials) for word in words]
        if all(map(any, tests)):
            ranked.append((sum(test.index(True) for test in tests), not title.startswith(" ".join(words)), place))
    return [rows[place] for *_, place in sorted(ranked)]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


class Picker(Sheet):
    """Each row's `value` is the function that choosing it runs. `more` gives further rows for what was typed."""

    def __init__(
        self,
        parent: QWidget,
        placeholder: str,
        rows: Sequence[ListRow],
        more: Callable[[str], list[ListRow]] = lambda _: [],
    ) -> None:
        self._rows, self._more = rows, more
        self.field, self.list = LineEdit(placeholder, icon="magnifying-glass"), RowList()
        self.field.setProperty("bare", True)
        self.field.steers = self.list
        self._filter("")
        super().__init__(parent, column(row(self.field, pad=8), Divider(), self.list, gap=0), width=600)
        self.field.textChanged.connect(self._filter)
        self.list.chosen.connect(self._run)

    def _filter(self, query: str) -> None:
        found = [*matching(self._rows, query), *self._more(query.strip())] or [
            ListRow("", "Nothing matches", heading=True)
        ]
        self.list.set_rows(found, keep=False)
        self.list.setFixedHeight(min(len(found), MOST_IN_SIGHT) * theme.scaled(32) + 12)

    def _run(self, chosen: ListRow) -> None:
        self.dismiss()
        chosen.value()
