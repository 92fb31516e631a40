"""The text in an emulator: words, lines, links and matches, across wrapped rows and into the history."""

import bisect
import re
from array import array
from typing import Any

from talkak.ui.desktop.terminal.cells import Place, Span
from talkak.ui.desktop.terminal.engine.binding import check, ffi, grid_ref, lib, sized
from talkak.ui.desktop.terminal.engine.emulator import Emulator

# A path or a URL is one word.
_WORD_ENDS = ffi.new("uint32_t[]", [ord(character) for character in "\0 \t'\"`│|;,()[]{}<>"])
_MAX_LINK_BYTES = 4096


def word_at(emulator: Emulator, place: Place) -> Span:
    ends = {"boundary_codepoints": _WORD_ENDS, "boundary_codepoints_len": len(_WORD_ENDS)}
    options = sized("GhosttyTerminalSelectWordOptions", ref=_ref(emulator, place)[0], **ends)
    return _select(emulator, lib.ghostty_terminal_select_word, options) or Span(place, place)


def line_at(emulator: Emulator, place: Place) -> Span:
    options = sized("GhosttyTerminalSelectLineOptions", ref=_ref(emulator, place)[0])
    first, last = _select(emulator, lib.ghostty_terminal_select_line, options) or (place, place)
    return Span(Place(first.row, 0), Place(last.row, emulator.columns - 1))


def text_in(emulator: Emulator, span: Span) -> str:
    """The text in a span, without padding or the breaks of wrapped lines."""
    return _format(emulator, span, unwrap=True, trim=True)


def _format(emulator: Emulator, span: Span, **how: bool) -> str:
    selection = sized("GhosttySelection", start=_ref(emulator, span.first)[0], end=_ref(emulator, span.last)[0])
    options = sized("GhosttyTerminalSelectionFormatOptions", selection=selection, **how)
    text, size = ffi.new("uint8_t**"), ffi.new("size_t*")
    check(lib.ghostty_terminal_selection_format_alloc(emulator.terminal, ffi.NULL, options[0], text, size))
    if not size[0]:
        return ""
    copied = bytes(ffi.buffer(text[0], size[0]))
    lib.ghostty_free(ffi.NULL, text[0], size[0])
    return copied.decode(errors="replace")


def hyperlink_at(emulator: Emulator, place: Place) -> str:
    """The target that a program gave the cell with OSC 8, if any."""
    target, size = ffi.new("uint8_t[]", _MAX_LINK_BYTES), ffi.new("size_t*")
    failed = lib.ghostty_grid_ref_hyperlink_uri(_ref(emulator, place), target, len(target), size)
    return "" if failed else bytes(ffi.buffer(target, size[0])).decode(errors="replace")


class Matches:
    """Where a text occurs, in any case, from the top down.

    WORKAROUND: libghostty's own search repeats matches when the screen lies across two of its pages.
    """

    def __init__(self, emulator: Emulator) -> None:
        self._top = -emulator.history_rows
        everything = Span(Place(self._top, 0), Place(emulator.rows - 1, emulator.columns - 1))
        self._text = _format(emulator, everything, unwrap=True)
        self._found, self._length = array("L"), 0
        self._row_starts, start = [], 0
        for row in _format(emulator, everything).split("\n"):
            self._row_starts.append(start)
            start += len(row) + self._text.startswith("\n", start + len(row))

    def look_for(self, needle: str) -> None:
        matches = re.finditer(re.escape(needle), self._text, re.IGNORECASE) if needle else ()
        self._found, self._length = array("L", map(re.Match.start, matches)), len(needle)

    def __len__(self) -> int:
        return len(self._found)

    def __getitem__(self, index: int) -> Span:
        start = self._found[index]
        end = start + self._length
        first, last = (bisect.bisect(self._row_starts, offset) - 1 for offset in (start, end - 1))
        before, through = self._text[self._row_starts[first] : start], self._text[self._row_starts[last] : end]
        return Span(Place(self._top + first, text_width(before)), Place(self._top + last, text_width(through) - 1))


def text_width(text: str) -> int:
    return sum(lib.ghostty_unicode_codepoint_width(ord(character)) for character in text)


def _ref(emulator: Emulator, place: Place) -> Any:
    above, ref = emulator.history_rows, sized("GhosttyGridRef")
    column, row = min(max(place.column, 0), emulator.columns - 1), min(max(place.row, -above), emulator.rows - 1)
    check(grid_ref(emulator.terminal, [lib.GHOSTTY_POINT_TAG_SCREEN, [column, above + row, 0]], ref))
    return ref


def _select(emulator: Emulator, select: Any, options: Any) -> Span | None:
    selection = sized("GhosttySelection")
    return None if select(emulator.terminal, options, selection) else _span(emulator, selection)


def _span(emulator: Emulator, selection: Any) -> Span:
    above, point, ends = emulator.history_rows, ffi.new("GhosttyPointCoordinate*"), []
    for ref in (selection.start, selection.end):
        locate = lib.ghostty_terminal_point_from_grid_ref
        check(locate(emulator.terminal, ffi.addressof(ref), lib.GHOSTTY_POINT_TAG_SCREEN, point))
        ends.append(Place(point.y - above, point.x))
    return Span(min(ends), max(ends))
