import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QImage, QPainter

from talkak.ui.desktop.terminal.cells import BLANK, WIDE
from talkak.ui.desktop.terminal.engine.binding import ffi, lib
from talkak.ui.desktop.terminal.engine.emulator import Emulator
from talkak.ui.desktop.terminal.engine.rows import CELL_BITS
from talkak.ui.desktop.terminal.engine.text import Matches, text_in
from talkak.ui.desktop.terminal.glyphs import Typeface
from talkak.ui.desktop.terminal.painter import RowPainter
from talkak.ui.desktop.terminal.palette import Palette
from tests.support.window import application

WHITE, BLACK = 0xFFFFFFFF, 0xFF000000
PALETTE = Palette(0xFFFFFF, 0, 0x0000FF, 0x333333, 0xFFFF00, tuple(range(16)))


def drawn(text, columns, rows=1, pixels=13, palette=PALETTE):
    application()
    face, emulator = Typeface(("DejaVu Sans Mono",), pixels), Emulator(columns, rows)
    emulator.feed(b"\x1b[?2027h" + text.encode())
    image = QImage(columns * face.width, rows * face.height, QImage.Format.Format_RGB32)
    image.fill(0)
    with QPainter(image) as painter:
        for index, row in emulator.changes():
            RowPainter(face, palette).draw(painter, 0, index * face.height, row)
    return [[image.pixel(x, y) for x in range(image.width())] for y in range(image.height())]


def colours(pixels):
    return {pixel for line in pixels for pixel in line}


def is_grey(pixel):
    return pixel & 0xFF == pixel >> 8 & 0xFF == pixel >> 16 & 0xFF


def test_the_cell_layout_is_the_one_that_the_library_declares():
    declared = json.loads(ffi.string(lib.ghostty_type_json()))["types"]["GhosttyCell"]["bits"]
    assert {name: declared[name]["lsb"] for name in CELL_BITS} == CELL_BITS
    assert 1 << CELL_BITS["wide"] - CELL_BITS["content"] == WIDE
    for twin, real in (("Point", "GhosttyPoint"), ("Viewport", "GhosttyTerminalScrollViewport")):
        assert ffi.sizeof(twin) == ffi.sizeof(real)


@pytest.mark.parametrize("pixels", [11, 13, 20, 26])
def test_blocks_and_lines_meet_without_gaps(pixels):
    assert colours(drawn("███\r\n███", 3, 2, pixels)) == {WHITE}
    assert colours(drawn("▄▄\r\n▀▀", 2, 2, pixels)) == {WHITE, BLACK}
    assert any(set(line) == {WHITE} for line in drawn("─┬┼┴─", 5, 1, pixels))
    assert any(set(line) == {WHITE} for line in zip(*drawn("│\r\n├\r\n┼\r\n│", 1, 4, pixels), strict=True))


def test_every_box_and_block_character_has_a_shape():
    for code in range(0x2500, 0x25A0):
        assert colours(drawn(chr(code), 1)) != {BLACK}, hex(code)


def test_emoji_have_colour_and_the_agents_dot_takes_the_colour_of_text():
    assert not all(map(is_grey, colours(drawn("😀", 2))))
    assert all(map(is_grey, colours(drawn("⏺✻⎿", 3))))
    assert 0xFF00FF00 in colours(drawn("\x1b[38;2;0;255;0m⏺", 1))


def test_scripts_outside_the_font_and_stacked_accents_stay_in_their_cells():
    assert len({str(drawn(character, 2)) for character in "한글日本  "}) == 5
    stacked = drawn("a\u0308\u0301", 2, pixels=26)
    assert colours(line[len(line) // 2 + 3 :] for line in stacked) == {BLACK}
    assert any(set(line) != {BLACK} for line in stacked[:5]), "the second accent sits on the first"


def test_an_erased_cell_keeps_its_background():
    assert colours(drawn("\x1b[48;2;1;2;3m\x1b[K", 4)) == {0xFF010203}
    assert colours(drawn("\x1b[48;5;196m\x1b[K", 4)) == {0xFFFF0000}


def test_the_light_theme_darkens_pale_text_but_no_picture():
    pale, light = "\x1b[47;38;2;255;255;200m", PALETTE._replace(ansi=(0xFFFFFF,) * 16, light=True)
    assert min(pixel >> 8 & 0xFF for pixel in colours(drawn(pale + "M", 1, pixels=40, palette=light))) < 160
    assert colours(drawn(pale + "█", 1, palette=light)) == {0xFFFFFFC8}
    assert colours(drawn(pale + "\x1b[8mM", 1, palette=light)) == {WHITE}


@given(st.lists(st.text("ab 한", max_size=30), max_size=12), st.sampled_from(["a", "b한", "한a", "a b"]))
def test_each_match_lies_on_its_text_however_the_lines_wrap(lines, needle):
    emulator = Emulator(7, 3, history=True)
    emulator.feed("\r\n".join(lines).encode())
    matches = Matches(emulator)
    matches.look_for(needle)
    assert [text_in(emulator, span) for span in matches] == [needle] * sum(line.count(needle) for line in lines)


PIECES = [
    "한",
    "👍",
    "🏽",
    "\u200d",
    "\ufe0f",
    "\u0301",
    "🇰",
    "a",
    "\b",
    "\r\n",
    "\x1b[P",
    "\x1b[@",
    "\x1b[X",
    "\x1b[42;4m",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=40), st.booleans())
def test_whatever_is_printed_a_rows_glyphs_fill_exactly_its_cells(pieces, clusters):
    application()
    emulator, face = Emulator(5, 3), Typeface(("monospace",), 13).face(False, False)
    emulator.feed(b"\x1b[?2027h" * clusters + "".join(pieces).encode())
    for _, row in emulator.changes():
        assert sum(len(face[glyph]) for glyph in row.glyphs) == len(row.glyphs) * len(face[BLANK])


def test_the_way_of_measuring_holds_when_it_arrives_in_one_read_with_an_emoji():
    emulator = Emulator(20, 2)
    emulator.feed("\x18\x1bc\x1b[?2027h🇰🇷".encode())
    assert emulator.mode(2027)
