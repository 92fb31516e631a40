"""Finds the URL or the `file:line` under the pointer, and opens it."""

import os
import re
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QProcess, QProcessEnvironment, QUrl
from PySide6.QtGui import QDesktopServices

from talkak.proto.host.environment import child_environment
from talkak.proto.messages.terminal import TerminalList, Terminals
from talkak.proto.messages.workspace import PaneNew
from talkak.ui.desktop.terminal.cells import CellRow, Place, Span
from talkak.ui.desktop.terminal.context import TerminalContext

SAFE_SCHEMES = ("http", "https", "mailto")
MAX_ROWS = 12  # a wrapped link is followed this far on each side of the pointer
_LINKS = re.compile(
    r"""(?P<url>(?:\b[a-z][a-z0-9+.-]{1,20}://|\bmailto:)(?:[^\s<>"'`()\[\]│]|\([^\s()]*\)|\[[^\s\]]*\])+)
    | File\ "(?P<quoted>[^"]+)",\ line\ (?P<quoted_line>\d{1,9})
    | (?P<path>[\w~@%+./-]+)(?:[:(](?P<line>\d{1,9})(?:[:,](?P<column>\d{1,9}))?)?""",
    re.VERBOSE,
)
_DESKTOP_EDITORS = {
    "code": ["--goto", "{file}:{line}:{column}"],
    "cursor": ["--goto", "{file}:{line}:{column}"],
    "zed": ["{file}:{line}:{column}"],
    "subl": ["{file}:{line}:{column}"],
}


class TerminalLink(NamedTuple):
    span: Span
    url: str = ""
    path: str = ""
    line: str = "1"
    column: str = "1"


def link_at(grid: list[CellRow], top: int, columns: int, place: Place) -> TerminalLink | None:
    """A row that is full to its last cell goes on in the next, whether tmux or the program broke it."""

    def full(row: int) -> bool:
        return len(grid[row].glyphs) >= columns

    first = last = pointed = place.row - top
    while first > max(0, pointed - MAX_ROWS) and full(first - 1):
        first -= 1
    while last < min(len(grid) - 1, pointed + MAX_ROWS) and full(last):
        last += 1
    cells = [(Place(top + y, x), text) for y in range(first, last + 1) for x, text in enumerate(grid[y].texts())]
    places = [cell for cell, text in cells for _ in text]
    for found in _LINKS.finditer("".join(text for _, text in cells)):
        whole = found[0].rstrip(".,;:!?")
        span = Span(places[found.start()], places[found.start() + max(len(whole) - 1, 0)])
        if not span.first <= place <= span.last:
            continue
        if found["url"]:
            return TerminalLink(span, url=whole)
        path, line = found["quoted"] or found["path"].rstrip("."), found["quoted_line"] or found["line"]
        if line or "/" in path or "." in path:
            return TerminalLink(span, path=path, line=line or "1", column=found["column"] or "1")
    return None


def open_link(context: TerminalContext, pane: str, link: TerminalLink, editor: list[str]) -> None:
    """A file only ever goes to an editor: the desktop's own opener would run some kinds."""
    url = QUrl(link.url)
    if url.scheme() == "file":
        link = link._replace(path=url.path())
    elif url.scheme() in SAFE_SCHEMES:
        QDesktopServices.openUrl(url)
        return
    elif link.url:
        context.toast(f"Only {', '.join(SAFE_SCHEMES)} and file links open from a pane.", "warning")
        return
    find_file(context, pane, link, lambda path: _edit(context, pane, link._replace(path=path), editor))


def find_file(context: TerminalContext, pane: str, link: TerminalLink, found: Callable[[str], object]) -> None:
    def find(terminals: Terminals) -> None:
        folders = [terminal.cwd for terminal in terminals.terminals if terminal.pane == pane]
        folders += [known.cwd] if (known := context.find_pane(pane)) else []
        names = [os.path.expanduser(link.path), re.sub(r"^[ab]/", "", link.path)]  # noqa: PTH111 (never raises)
        candidates = (Path(folder, name) for name in names for folder in folders)
        if file := next(filter(os.path.isfile, candidates), None):
            found(str(file))
        else:
            context.toast(f"There is no file {link.path} in this pane's folder.", "warning")

    context.bus.ask(TerminalList(), find)


def _edit(context: TerminalContext, pane: str, link: TerminalLink, editor: list[str]) -> None:
    env = child_environment()
    installed = ([name, *rest] for name, rest in _DESKTOP_EDITORS.items() if shutil.which(name, path=env["PATH"]))
    if template := editor or next(installed, []):
        values = {"file": link.path, "line": link.line, "column": link.column}
        program, *arguments = (re.sub(r"\{(file|line|column)\}", lambda m: values[m[1]], word) for word in template)
        process, environment = QProcess(), QProcessEnvironment()
        for name, value in env.items():
            environment.insert(name, value)
        process.setProcessEnvironment(environment)
        process.setProgram(shutil.which(program, path=env["PATH"]) or program)
        process.setArguments(arguments)
        if not process.startDetached():
            context.bus.complain(f"{program} could not be started. Check `editor` under [terminal] in config.toml.")
    elif known := context.find_pane(pane):
        command = [*shlex.split(env.get("VISUAL") or env.get("EDITOR") or "vi"), f"+{link.line}", link.path]
        request = PaneNew(project=known.project, beside=pane, command=command)
        context.bus.ask(request, lambda opened: context.show_pane(opened.id))
