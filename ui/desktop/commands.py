"""The one registry behind menus, the palette, the shortcut sheet and key bindings."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from talkak.proto.errors import NotFound

Menu = Literal["Project", "Pane", "Layout", "Edit", "View", "Go", "Help"]
MENUS: tuple[Menu, ...] = get_args(Menu)
MOD = "Ctrl" if sys.platform == "darwin" else "Ctrl+Shift"  # on macOS, Qt's Ctrl is Cmd

Keys = str | Sequence[str]


@dataclass(frozen=True)
class WindowCommand:
    id: str
    title: str
    run: Callable[..., object]
    keys: Keys = ()
    menu: Menu | None = None
    icon: str = ""
    listed: bool = True  # the palette lists the command; false for a command that needs arguments
    toolbar: bool = False  # a button over the panes
    repeats: bool = True  # the command runs again while its key is held


def parse_keys(text: str) -> QKeySequence | None:
    """None if Qt knows no such key."""
    parts = (MOD if part.strip().lower() == "mod" else part for part in text.split("+"))
    keys = QKeySequence("+".join(parts))
    known = keys.count() and all(keys[index].key() != Qt.Key.Key_unknown for index in range(keys.count()))  # type: ignore[index]
    return keys if known else None


def assign_keys(
    commands: Iterable[WindowCommand], chosen: Mapping[str, Keys]
) -> tuple[dict[str, list[QKeySequence]], list[str]]:
    """Each key goes to one command, since Qt runs neither of two. Also returns what is wrong with `chosen`."""
    defaults = {command.id: command.keys for command in commands}
    assigned: dict[str, list[QKeySequence]] = {name: [] for name in defaults}
    holders: dict[str, str] = {}
    faults = [f"there is no command {name!r}" for name in chosen if name not in defaults]
    for name in [*(name for name in chosen if name in defaults), *(name for name in defaults if name not in chosen)]:
        wanted = chosen.get(name, defaults[name])
        for text in filter(None, [wanted] if isinstance(wanted, str) else wanted):
            if not (keys := parse_keys(text)):
                faults.append(f"{text!r} for {name} is not a key")
            elif (holder := holders.setdefault(keys.toString(), name)) == name:
                assigned[name] += [keys] if keys not in assigned[name] else []
            elif name in chosen or holder not in chosen:
                faults.append(f"{text} is given to both {holder} and {name}")
    return assigned, faults


class Commands:
    def __init__(self, window: QWidget, triggered: Callable[[str], object]) -> None:
        self._window, self._triggered = window, triggered
        self._commands: dict[str, WindowCommand] = {}
        self.actions: dict[str, QAction] = {}

    def __iter__(self) -> Iterator[WindowCommand]:
        return iter(self._commands.values())

    def __contains__(self, name: str) -> bool:
        return name in self._commands

    def __getitem__(self, name: str) -> WindowCommand:
        if name not in self._commands:
            raise NotFound(f"There is no command {name!r}. See the command palette.")
        return self._commands[name]

    def add(self, command: WindowCommand) -> None:
        assert command.id not in self._commands, f"{command.id} is registered twice"
        self._commands[command.id] = command
        # Never disabled: the key of a disabled action would go on to the terminal, and Ctrl+3 is Esc there.
        action = self.actions[command.id] = QAction(command.title.replace("&", "&&"), self._window)
        action.setAutoRepeat(command.repeats)
        action.setShortcutVisibleInContextMenu(True)
        action.triggered.connect(lambda: self._triggered(command.id))
        self._window.addAction(action)

    def bind(self, chosen: Mapping[str, Keys]) -> list[str]:
        assigned, faults = assign_keys(self, chosen)
        for name, keys in assigned.items():
            self.actions[name].setShortcuts(keys)
        return faults

    def keys(self, name: str) -> str:
        """The command's first shortcut as the platform writes it, or an empty string."""
        return self.actions[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def tip(self, name: str) -> str:
        return f"{self[name].title.rstrip('…')}   {self.keys(name)}".strip()
