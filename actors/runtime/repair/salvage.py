"""Tells which table each page of a damaged database belongs to, and copies the rows into an empty one.

A tree is a table or an index. Each is walked from its root. A page that no walk reaches goes to the one damaged tree
whose columns its rows fit. Such a page holds no deleted rows, as `secure_delete` zeroes the pages that are freed.
"""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from talkak.actors.runtime.repair.pages import Page, PageFile, PageRow

_TYPES: dict[str, tuple[type, ...]] = {"INTEGER": (int, float), "REAL": (int, float), "TEXT": (str,), "BLOB": (bytes,)}
_ANY_TYPE = (int, float, str, bytes)
_ROOTS = "SELECT name, rootpage FROM sqlite_schema WHERE rootpage"
_SAMPLE_ROWS = 5


class _Column(NamedTuple):
    name: str
    types: tuple[type, ...]


@dataclass
class _Tree:
    name: str
    table: str
    has_rowids: bool
    columns: list[_Column]  # in the order in which they are stored
    rowid_column: str = "rowid"
    partial: bool = False
    pages: list[int] = field(default_factory=list)
    cells: int = 0
    broken: bool = False  # a page of it is unreadable

    def fits(self, row: PageRow, *, exactly: bool = False) -> bool:
        """A row that is older than the table's last columns lacks them."""
        sized = len(row.values) == len(self.columns) or (not exactly and len(row.values) < len(self.columns))
        return sized and all(isinstance(value, c.types) for value, c in zip(row.values, self.columns, strict=False))


class Salvage:
    def __init__(self, file: PageFile, empty: sqlite3.Connection) -> None:
        """`empty` has the schema that the damaged file had."""
        self._file, self._database = file, empty
        self._trees = {tree.name: tree for tree in _trees(empty)}
        self.saved: dict[str, int] = {}
        self.lost: dict[str, int | None] = {}  # table -> its lost rows; None if some may be lost
        self._reached: set[int] = set()
        roots = self._roots()
        for tree in self._trees.values():
            self._walk(tree, roots[tree.name])
        self._adopt_unreached()

    def copy(self, *, leaving_out: Collection[str]) -> None:
        for tree in self._trees.values():
            if tree.name == tree.table and tree.name not in (*leaving_out, "sqlite_sequence"):
                self._copy(tree)
        for name, last in self.rows_of("sqlite_sequence") if "sqlite_sequence" in self._trees else ():
            query = "DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq"
            last = max([last, *(seq for (seq,) in self._database.execute(query, [name]))])
            self._database.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [name, last])

    def is_whole(self, name: str) -> bool:
        return not self._trees[name].broken

    def rows_of(self, name: str) -> Iterator[list[Any]]:
        """The rows of an index still hold some columns of rows that their table lost. The last is the rowid."""
        return (row.values for row in self._rows(self._trees[name]))

    def _copy(self, tree: _Tree) -> None:
        for row in self._rows(tree):
            values = {column.name: value for column, value in zip(tree.columns, row.values, strict=False)}
            if tree.has_rowids:
                values[tree.rowid_column] = row.rowid
            names, places = '", "'.join(values), ", ".join("?" * len(values))
            try:
                self._database.execute(f'REPLACE INTO {tree.name} ("{names}") VALUES ({places})', [*values.values()])
            except sqlite3.IntegrityError:
                continue  # a garbled row, which the count below misses
        (saved,) = self._database.execute(f"SELECT count(*) FROM {tree.name}").fetchone()
        # A sound tree knows how many rows there were: the table itself, or any full index of it.
        counts = [t.cells for t in self._trees.values() if t.table == tree.name and not t.broken and not t.partial]
        self.saved[tree.name] = saved
        if not counts or max(counts) > saved:
            self.lost[tree.name] = max(counts) - saved if counts else None

    def _rows(self, tree: _Tree) -> Iterator[PageRow]:
        for page in filter(None, map(self._file.page, tree.pages)):
            yield from (row for row in self._file.rows(page) if row and tree.fits(row))

    def _roots(self) -> dict[str, int]:
        """From the file's own schema. Where that is lost, they are where a new or a vacuumed database has them."""
        with closing(sqlite3.connect(":memory:")) as vacuumed:
            self._database.backup(vacuumed)
            vacuumed.execute("VACUUM")
            layouts = [dict(database.execute(_ROOTS)) for database in (self._database, vacuumed)]
        likely = max(
            layouts, key=lambda roots: sum(self._holds(self._trees[n], self._file.page(p)) for n, p in roots.items())
        )
        schema = _Tree("", "", True, [_Column("", (*_ANY_TYPE, type(None)))] * 5)
        self._walk(schema, 1)
        return likely | {row.values[1]: row.values[3] for row in self._rows(schema) if len(row.values) == 5}

    def _walk(self, tree: _Tree, root: int) -> None:
        waiting = [root]
        while waiting:
            number = waiting.pop()
            page = None if number in self._reached else self._file.page(number)
            if page and self._holds(tree, page):
                self._take(tree, number, page)
                waiting += reversed(page.children)
            else:
                tree.broken = True

    def _adopt_unreached(self) -> None:
        broken = [tree for tree in self._trees.values() if tree.broken]
        for number in range(2, self._file.count + 1) if broken else ():
            if number not in self._reached and (page := self._file.page(number)):
                rows = [row for row in self._file.rows(page) if row]
                alike = (tree for tree in broken if tree.has_rowids == page.has_rowids)
                fitting = [tree for tree in alike if rows and all(tree.fits(row, exactly=True) for row in rows)]
                if len(fitting) == 1:
                    self._take(fitting[0], number, page)

    def _holds(self, tree: _Tree, page: Page | None) -> bool:
        if not page or page.has_rowids != tree.has_rowids:
            return False
        sample = list(filter(None, islice(self._file.rows(page), _SAMPLE_ROWS)))
        return not sample or any(map(tree.fits, sample))

    def _take(self, tree: _Tree, number: int, page: Page) -> None:
        self._reached.add(number)
        tree.pages.append(number)
        tree.cells += len(page.cells)


def _trees(database: sqlite3.Connection) -> Iterator[_Tree]:
    for name, table in database.execute("SELECT name, tbl_name FROM sqlite_schema WHERE rootpage").fetchall():
        declared = database.execute('SELECT name, type, "notnull", pk FROM pragma_table_info(?)', [table]).fetchall()
        columns = [
            _Column(column, _TYPES.get(kind, _ANY_TYPE) + (() if required else (type(None),)))
            for column, kind, required, _ in declared
        ]
        # Empty for a table with rowids. For an index, -1 is the rowid.
        if order := [cid for (cid,) in database.execute("SELECT cid FROM pragma_index_xinfo(?)", [name])]:
            stored = [columns[cid] if cid >= 0 else _Column("rowid", (int,)) for cid in order]
            partial = database.execute("SELECT 1 FROM pragma_index_list(?) WHERE name = ? AND partial", [table, name])
            yield _Tree(name, table, False, stored, partial=bool(partial.fetchall()))
            continue
        keys = [(column, kind) for column, kind, _, key in declared if key]
        alias = keys[0][0] if len(keys) == 1 and keys[0][1] == "INTEGER" else "rowid"
        # A column that stands for the rowid is stored as NULL.
        stored = [_Column(alias, (type(None),)) if column.name == alias else column for column in columns]
        yield _Tree(name, table, True, stored, alias)
