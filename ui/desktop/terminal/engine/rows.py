"""Reads the rows that changed out of libghostty's render state.

A row comes as one buffer of 64-bit cells. Read as one big integer, a field of all its cells is cut out in two
operations, and the library is asked only once for each style in the row.
"""

import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from talkak.ui.desktop.terminal.cells import (
    BLANK,
    CODE_POINT,
    DIRECT,
    EMPTY,
    PLAIN,
    TAIL,
    WIDE,
    CellRow,
    Colour,
    Cursor,
    Glyph,
    Shape,
    Style,
)
from talkak.ui.desktop.terminal.engine.binding import ffi, lib, sized
from talkak.ui.desktop.terminal.engine.handles import new_handle

# The lowest bit of each field of a cell. A test compares these with the layout that the library declares.
CELL_BITS = {"content_tag": 0, "content": 2, "style_id": 26, "wide": 42}
_CONTENT, _STYLE = CELL_BITS["content"], CELL_BITS["style_id"]
_CLUSTER = 1  # a content tag; the two above it mark an erased cell with a palette or an RGB background
_STYLE_LAYOUT = struct.Struct("8x" + "i4x3s5x" * 3 + "8?i4x")


@lru_cache(maxsize=512)
def _masks(cells: int) -> tuple[int, int, int]:
    ones = int.from_bytes((1).to_bytes(8, "little") * cells, "little")
    return ones * 3, ones * (CODE_POINT | WIDE | TAIL), ones * 0xFFFF


def _unpacked(packed: int, size: int) -> list[Any]:
    return memoryview(packed.to_bytes(size, "little")).cast("Q").tolist()


def _colour(tag: int, value: bytes) -> Colour:
    return None if not tag else value[0] if tag == 1 else DIRECT | int.from_bytes(value, "big")


_interned = lru_cache(maxsize=8192)(Style)


@lru_cache(maxsize=8192)
def _style(raw: bytes) -> Style:
    fg_tag, fg, bg_tag, bg, line_tag, line, bold, italic, faint, _blink, *rest = _STYLE_LAYOUT.unpack(raw)
    return _interned(_colour(fg_tag, fg), _colour(bg_tag, bg), _colour(line_tag, line), bold, italic, faint, *rest)


class RowReader:
    def __init__(self) -> None:
        self._state = new_handle("GhosttyRenderState", "render_state")
        self._rows = new_handle("GhosttyRenderStateRowIterator", "render_state_row_iterator")
        self._cells = new_handle("GhosttyRenderStateRowCells", "render_state_row_cells")
        self._rows_out = ffi.new("GhosttyRenderStateRowIterator*", self._rows)
        self._cells_out = ffi.new("GhosttyRenderStateRowCells*", self._cells)
        self._number, self._view = ffi.new("uint16_t*"), ffi.new("GhosttyCellsView*")
        self._style, self._cursor = sized("GhosttyStyle"), sized("GhosttyRenderStateCursor")
        self._style_bytes = ffi.buffer(self._style)

    def changes(self, terminal: Any, everything: bool) -> Iterator[tuple[int, CellRow]]:
        lib.ghostty_render_state_update(self._state, terminal)
        if everything:
            full = ffi.new("GhosttyRenderStateDirty*", lib.GHOSTTY_RENDER_STATE_DIRTY_FULL)
            lib.ghostty_render_state_set(self._state, lib.GHOSTTY_RENDER_STATE_OPTION_DIRTY, full)
        lib.ghostty_render_state_get(self._state, lib.GHOSTTY_RENDER_STATE_DATA_ROW_ITERATOR, self._rows_out)
        while lib.ghostty_render_state_row_iterator_next_dirty(self._rows, self._number):
            yield self._number[0], self._row()
        lib.ghostty_render_state_clean(self._state)

    def cursor(self) -> Cursor | None:
        """The cursor as it was at the last call of `changes`."""
        found = self._cursor
        lib.ghostty_render_state_get(self._state, lib.GHOSTTY_RENDER_STATE_DATA_CURSOR, found)
        if not found.viewport_has_value:
            return None
        return Cursor(found.viewport_y, found.viewport_x - found.wide_tail, Shape(found.visual_style), found.visible)

    def _row(self) -> CellRow:
        lib.ghostty_render_state_row_get(self._rows, lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS_RAW, self._view)
        packed = int.from_bytes(ffi.buffer(self._view.ptr, self._view.len * 8), "little")
        if not packed:
            return EMPTY
        count = (packed.bit_length() + 63) // 64
        tag_mask, glyph_mask, style_mask = _masks(count)
        glyphs = _unpacked(packed >> _CONTENT & glyph_mask, count * 8)
        styled, tagged = packed >> _STYLE & style_mask, packed & tag_mask
        if styled or tagged:
            lib.ghostty_render_state_row_get(self._rows, lib.GHOSTTY_RENDER_STATE_ROW_DATA_CELLS, self._cells_out)
        row = CellRow(glyphs, self._styles(_unpacked(styled, count * 8)) if styled else [PLAIN] * count)
        if tagged:
            self._read_tagged(row, _unpacked(packed, count * 8))
        return row

    def _styles(self, ids: list[int]) -> list[Style]:
        select, get = lib.ghostty_render_state_row_cells_select, lib.ghostty_render_state_row_cells_get
        cells, out, raw, field = (
            self._cells,
            self._style,
            self._style_bytes,
            lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_STYLE,
        )
        columns = dict(zip(ids, range(len(ids)), strict=True))
        columns.pop(0, None)
        styles = {0: PLAIN}
        for style_id, column in columns.items():
            select(cells, column)
            get(cells, field, out)
            styles[style_id] = _style(raw[:])
        return list(map(styles.__getitem__, ids))

    def _read_tagged(self, row: CellRow, cells: list[int]) -> None:
        for column, cell in enumerate(cells):
            tag = cell & 3
            if tag == _CLUSTER:
                row.glyphs[column] = self._cluster(column, wide=bool(cell >> _CONTENT & WIDE))
            elif tag:
                value = (cell >> _CONTENT & 0xFFFFFF).to_bytes(3, "little")
                row.glyphs[column], row.styles[column] = BLANK, _interned(None, _colour(tag - 1, value))

    def _cluster(self, column: int, *, wide: bool) -> Glyph:
        get, length = lib.ghostty_render_state_row_cells_get, ffi.new("uint32_t*")
        lib.ghostty_render_state_row_cells_select(self._cells, column)
        get(self._cells, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_GRAPHEMES_LEN, length)
        points = ffi.new("uint32_t[]", length[0])
        get(self._cells, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_GRAPHEMES_BUF, points)
        return ("2" if wide else "1") + "".join(map(chr, points))
