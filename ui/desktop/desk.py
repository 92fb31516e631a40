"""What a feature is given: the bus, the scene, and places in the window to put things."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from talkak.proto.errors import TalkakError
from talkak.proto.host.paths import Home
from talkak.proto.messages.workspace import PaneNew, PaneZoom, panes_in
from talkak.ui.desktop.commands import Command, Commands, Keys, Menu
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.page import View
from talkak.ui.desktop.kit.toasts import Action, Toasts
from talkak.ui.desktop.scene import Scene, short_path
from talkak.ui.desktop.shelf import Entry, Shelf
from talkak.ui.desktop.theme import Tone

if TYPE_CHECKING:
    from talkak.ui.desktop.terminal.view import TerminalView

MOST_STEPS_BACK = 20


class Badge(NamedTuple):
    """A chip in a pane's header. In a narrow pane, only its icon shows."""

    text: str
    tone: Tone = "muted"
    icon: str = ""
    tip: str = ""
    command: str = ""  # run with `pane=` at a click
    order: int = 50
    in_sidebar: bool = False  # its icon shows beside the pane there too


class Desk(Scene):
    config_changed = Signal()  # config.toml was saved, and is valid
    marks_changed = Signal(str)  # the pane whose badges or headline changed
    count_changed = Signal()

    def __init__(self, home: Home, window: QWidget) -> None:
        super().__init__(home, window)
        self.window = window
        self.commands = Commands(window, self._pressed)
        self.pages, self.panels = Shelf(self._lead_back), Shelf(self._offer_close)
        self.toasts = Toasts(window)
        self.status_items: list[tuple[int, QWidget]] = []
        self.counts: dict[str, int] = {}
        self.badges: dict[str, dict[str, Badge]] = {}
        self.headlines: dict[str, str] = {}
        self.views: dict[str, TerminalView] = {}
        self._trail: list[str | None] = []
        self._listed: set[str] = set()
        self.workspace_changed.connect(self._forget_closed)
        self.failed.connect(lambda message: self.toast(message, "danger"))

    def add_command(
        self,
        name: str,
        title: str,
        run: Callable[..., object],
        keys: Keys = (),
        menu: Menu | None = None,
        icon: str = "",
        **options: bool,
    ) -> None:
        """`Mod` in `keys` is Ctrl+Shift, or Cmd on macOS. `Command` lists the options."""
        self.commands.add(Command(name, title, run, keys, menu, icon, **options))

    def add_page(
        self,
        name: str,
        title: str,
        build: Callable[[], View],
        icon: str,
        keys: Keys = (),
        order: int | None = None,
        **options: bool,
    ) -> None:
        """A view in place of the panes, opened by the command `NAME.open`. With an `order`, the sidebar lists it."""
        self.pages.entries[name] = Entry(title, build, icon, order)
        self.add_command(f"{name}.open", title, lambda **given: self._open(name, given), keys, "Go", icon, **options)

    def add_panel(
        self, name: str, title: str, build: Callable[[], View], icon: str, keys: Keys = (), **options: bool
    ) -> None:
        """A view at the right side. `NAME.open` opens it; without arguments, it closes it again too."""

        def toggle(**given: Any) -> None:
            if self.panels.current == name and not given:
                self.close_panel()
            else:
                self.panels.turn_to(name)
                self.panels.view(name).open(**given)

        self.panels.entries[name] = Entry(title, build, icon)
        self.add_command(f"{name}.open", title, toggle, keys, "View", icon, repeats=False, **options)

    def add_status_item(self, widget: QWidget, order: int) -> None:
        """Orders below 50 are at the left of the status bar, and the others at the right."""
        self.status_items.append((order, widget))

    def set_count(self, page: str, count: int) -> None:
        """The number of things that wait on a page, for the sidebar."""
        self.counts[page] = count
        self.count_changed.emit()

    def set_badge(self, pane: str, key: str, badge: Badge | None) -> None:
        badges = self.badges.setdefault(pane, {})
        if badges.get(key) != badge:
            badges.update({key: badge}) if badge else badges.pop(key)
            self.marks_changed.emit(pane)

    def set_headline(self, pane: str, headline: str) -> None:
        if self.headlines.get(pane, "") != headline:
            self.headlines[pane] = headline
            self.marks_changed.emit(pane)

    def run(self, name: str, /, **arguments: Any) -> None:
        """A `TalkakError` from the command shows as a toast."""
        try:
            self.commands[name].run(**arguments)
        except (TalkakError, OSError) as error:
            self.complain(error)

    def toast(self, text: str, tone: Tone = "muted", action: Action | None = None) -> None:
        self.toasts.show(text, tone, action)

    def terminal(self) -> "TerminalView | None":
        """The current pane's, while it is in sight."""
        covered = self.pages.current or Sheet.over(self.window)
        return self.views.get(self.pane.id) if self.pane and not covered else None

    def pane_note(self, pane: str) -> str:
        """What the pane is at: the wait or the running tool, else its last headline, else its folder."""
        status, where = self.statuses.get(pane), self.terminals.get(pane) or self.panes.get(pane)
        if status and status.agent:
            busy = status.state in ("thinking", "tool", "blocked", "failed", "limited")
            return status.detail if busy else self.headlines.get(pane) or status.detail
        return short_path(where.cwd) if where else ""

    def panes_in_sight(self) -> list[str]:
        """Empty while the user is in another window or on a page."""
        if not self.project or self.pages.current or not self.window.isActiveWindow() or self.window.isMinimized():
            return []
        return panes_in(self.project.zoomed or self.project.layout)

    def open_pane(self, request: PaneNew) -> None:
        """Open it, and go there."""
        self.select(request.project, request.id)
        self.show_panes()
        self.ask(request)

    def show_project(self, project: str) -> None:
        self.select(project)
        self.show_panes()

    def show_pane(self, pane: str) -> None:
        """Go to the pane and give it the keyboard. One that was opened a moment ago is gone to when it arrives."""
        self.select(pane)
        if pane in self.panes and self.project and self.project.zoomed not in (None, pane):
            self.ask(PaneZoom(pane=pane, zoomed=False))
        self.show_panes()

    def show_panes(self) -> None:
        self._trail.clear()
        self.pages.turn_to(None)

    def back(self) -> None:
        self.pages.turn_to(self._trail.pop() if self._trail else None)

    def close_panel(self) -> None:
        self.panels.turn_to(None)
        self.pages.turn_to(self.pages.current)

    def _lead_back(self, entry: Entry, view: View) -> None:
        if entry.order is None:
            view.header.box.insertWidget(0, Button("", self.back, "ghost", icon="arrow-left", tip="Back   Esc"))
            view.header.box.setContentsMargins(8, 0, 10, 0)

    def _offer_close(self, _: Entry, view: View) -> None:
        view.header.add(Button("", self.close_panel, "ghost", icon="x", tip="Close   Esc", small=True))

    def _forget_closed(self) -> None:
        for marks in (self.badges, self.headlines):
            for pane in self._listed - self.panes.keys():
                marks.pop(pane, None)
        self._listed = set(self.panes)

    def _open(self, page: str, arguments: dict[str, Any]) -> None:
        if page != self.pages.current:
            self._trail = [*self._trail[-MOST_STEPS_BACK:], self.pages.current]
        self.pages.turn_to(page)
        self.pages.view(page).open(**arguments)

    def _pressed(self, name: str) -> None:
        if (sheet := Sheet.over(self.window)) and self.commands[name].menu != "Edit":
            if not sheet.gives_way:
                return
            sheet.dismiss()
        self.run(name)
