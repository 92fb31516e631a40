"""What a feature is given: its parts, each with one job, and the means to register commands and views.

All that belongs to a host is behind `bus` and `model`. The user's place, and the window's own files, are apart.
"""

import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from talkak.proto.errors import TalkakError
from talkak.proto.host.paths import Home
from talkak.ui.desktop.commands import Commands, Keys, Menu, WindowCommand
from talkak.ui.desktop.host.model import HostModel
from talkak.ui.desktop.indicators import Indicators
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.page import View
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.desktop.kit.toasts import Action, Toasts
from talkak.ui.desktop.navigation.navigator import Navigator
from talkak.ui.desktop.navigation.place import UserPlace
from talkak.ui.desktop.navigation.view_stack import ViewSpec
from talkak.ui.desktop.terminal.context import TerminalContext
from talkak.ui.desktop.terminal.view import TerminalView


class FeatureApi(QObject):
    config_changed = Signal()  # config.toml was saved, and is valid
    marks_changed = Signal()  # the user has accepted a task, or taken that back

    def __init__(self, home: Home, window: QWidget, model: HostModel) -> None:
        super().__init__(window)
        self.home, self.window = home, window
        self.bus, self.model = model.bus, model
        # Only where the user left off is kept here, so of two windows the last to write may win.
        self.memory = QSettings(str(home.store("window") / "view.ini"), QSettings.Format.IniFormat, self)
        self.place = UserPlace(model, self.memory)
        self.navigator = Navigator(window, model, self.place)
        self.indicators = Indicators(model)
        self.commands = Commands(window, self._pressed)
        self.toasts = Toasts(window)
        self.unsaved: list[Callable[[], str]] = []  # each says what closing the window would lose, if anything
        self.terminal_views: dict[str, TerminalView] = {}
        self.terminal_context = TerminalContext(
            bus=self.bus,
            home=home,
            memory=self.memory,
            config_changed=self.config_changed,
            toast=self.toast,
            find_pane=lambda pane: model.panes.get(pane),
            show_pane=self.navigator.show_pane,
        )
        self.bus.failed.connect(self.complain)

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
        """`Mod` in `keys` is Ctrl+Shift, or Cmd on macOS. `WindowCommand` lists the options."""
        self.commands.add(WindowCommand(name, title, run, keys, menu, icon, **options))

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
        self.navigator.pages.entries[name] = ViewSpec(title, build, icon, order)
        self.add_command(f"{name}.open", title, partial(self.navigator.open_page, name), keys, "Go", icon, **options)

    def add_panel(
        self, name: str, title: str, build: Callable[[], View], icon: str, keys: Keys = (), **options: bool
    ) -> None:
        """A view at the right side. `NAME.open` opens it; without arguments, it closes it again too."""
        self.navigator.panels.entries[name] = ViewSpec(title, build, icon)
        toggle = partial(self.navigator.toggle_panel, name)
        self.add_command(f"{name}.open", title, toggle, keys, "View", icon, repeats=False, **options)

    def run(self, name: str, /, **arguments: Any) -> None:
        """A `TalkakError` from the command shows as a toast."""
        try:
            self.commands[name].run(**arguments)
        except (TalkakError, OSError) as error:
            self.complain(error)

    def toast(self, text: str, tone: Tone = "muted", action: Action | None = None) -> None:
        self.toasts.post(text, tone, action)

    def complain(self, error: Exception | str) -> None:
        self.toast(str(error), "danger")

    def current_terminal(self) -> TerminalView | None:
        """The current pane's terminal, while it is in sight."""
        covered = self.navigator.pages.current or Sheet.over(self.window)
        return self.terminal_views.get(self.place.pane.id) if self.place.pane and not covered else None

    def close(self) -> None:
        self.place.save()
        self.memory.setValue("format", 1)
        self.memory.sync()
        with contextlib.suppress(OSError):
            Path(self.memory.fileName()).chmod(0o600)
        self.bus.close()

    def _pressed(self, name: str) -> None:
        if (sheet := Sheet.over(self.window)) and self.commands[name].menu != "Edit":
            if not sheet.gives_way:
                return
            sheet.dismiss()
        self.run(name)
