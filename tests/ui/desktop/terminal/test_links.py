import json
import sys

import pytest
from PySide6.QtGui import QDesktopServices

from talkak.ui.desktop.terminal.cells import Place
from talkak.ui.desktop.terminal.engine.emulator import Emulator
from talkak.ui.desktop.terminal.keys import Modifier
from talkak.ui.desktop.terminal.links import TerminalLink, link_at, open_link
from tests.support.terminal_view import until


@pytest.fixture
def opened(monkeypatch):
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: urls.append(url.toString()))
    return urls


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("(see https://example.com/a_(b)?c=1&d=2#e).", ("https://example.com/a_(b)?c=1&d=2#e", "", "1", "1")),
        ("한글 src/결제/a-b.py:12:5: error", ("", "src/결제/a-b.py", "12", "5")),
        ("  at main.ts(7,2)", ("", "main.ts", "7", "2")),
        ('  File "/a b/c.py", line 9, in f', ("", "/a b/c.py", "9", "1")),
        ("Edit(docs/guide.md).", ("", "docs/guide.md", "1", "1")),
        ("just words here", None),
    ],
)
def test_links_are_found_across_wrapped_rows(text, wanted):
    emulator = Emulator(20, 4)
    emulator.feed(text.encode())
    link = link_at([row for _, row in emulator.changes()], 0, 20, Place(0, 7))
    assert (link and link[1:]) == wanted


def test_only_a_modified_click_opens_and_only_a_safe_scheme(show, opened):
    shown = show("echo smb://example.com/x https://example.com/a; cat")
    shown.click(*shown.locate("https:"))
    shown.click(*shown.locate("smb:"), Modifier.ControlModifier)
    for url in ("javascript:alert(1)", "vscode://x", "file:///no/such.desktop"):
        open_link(shown.view.context, shown.pane, TerminalLink(None, url=url), [])
    shown.click(*shown.locate("/a"), Modifier.ControlModifier)
    assert opened == ["https://example.com/a"]


def test_a_hyperlink_opens_its_target(show, opened):
    shown = show("cat")
    shown.view.emulator.feed(b"\x1b[5;1H\x1b]8;;https://example.com/target\x1b\\label\x1b]8;;\x1b\\")
    shown.view.refresh()
    shown.click(4, 2, Modifier.ControlModifier)
    assert opened == ["https://example.com/target"]


def test_a_file_opens_at_its_line_from_the_folder_that_the_program_is_in(show, bridge, opened):
    file, told = bridge.user / "sub dir" / "a.py", bridge.root / "edited"
    file.parent.mkdir()
    file.touch()
    shown = show("cd 'sub dir'; echo a.py:12:3; cat")
    editor = [
        sys.executable,
        "-c",
        f"import json,sys; json.dump(sys.argv[1:], open({str(told)!r}, 'w'))",
        "{file}:{line}",
    ]
    shown.view.settings = shown.view.settings.model_copy(update={"editor": editor})
    shown.click(*shown.locate("a.py"), Modifier.ControlModifier)
    assert json.loads(until(lambda: told.exists() and told.read_text())) == [f"{file}:12"]
    assert not opened
