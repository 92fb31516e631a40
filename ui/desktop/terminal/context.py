"""All that a terminal may use of the window around it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QSettings, SignalInstance

from talkak.proto.host.paths import Home
from talkak.proto.messages.workspace import Pane
from talkak.ui.desktop.host.connection import HostConnection
from talkak.ui.desktop.kit.theme import Tone


@dataclass(frozen=True)
class TerminalContext:
    bus: HostConnection  # to the host that runs the pane
    home: Home  # holds the config.toml of the user at this window
    memory: QSettings
    config_changed: SignalInstance
    toast: Callable[[str, Tone], object]
    find_pane: Callable[[str], Pane | None]
    show_pane: Callable[[str], object]
