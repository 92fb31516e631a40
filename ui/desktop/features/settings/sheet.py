"""The few settings that people look for in a dialog. Each takes effect as it is chosen."""

from collections.abc import Callable, Iterable

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QWidget

from talkak.proto import config
from talkak.proto.errors import TalkakError
from talkak.proto.settings.terminal import TerminalSettings
from talkak.proto.settings.window import WindowSettings
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.settings.store import save
from talkak.ui.desktop.kit.controls import Button, Segmented, Select
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import STRETCH, Box, Divider, column, row

THEMES = {"system": "System", "dark": "Dark", "light": "Light"}


def open_settings(api: FeatureApi) -> None:
    window, terminal = config.load(api.home, WindowSettings), config.load(api.home, TerminalSettings)
    families = [family for family in QFontDatabase.families() if not QFontDatabase.isPrivateFamily(family)]

    def saving(table: str, key: str) -> Callable[[str | int], None]:
        def keep(value: str | int) -> None:
            try:
                save(api.home, table, key, value)
            except (TalkakError, OSError) as error:
                api.complain(error)

        return keep

    def font(table: str, now: WindowSettings | TerminalSettings, names: Iterable[str], sizes: range) -> list[QWidget]:
        choices = {"": "Default"} | {name: name for name in (*names, now.font) if name}
        pixels = {size: f"{size} px" for size in sorted({*sizes, now.font_size})}
        return [
            Select(choices, saving(table, "font"), now.font),
            Select(pixels, saving(table, "font_size"), now.font_size),
        ]

    lines = [
        _line("Theme", Segmented[str](THEMES, saving("window", "theme"), window.theme)),
        _line("Terminal font", *font("terminal", terminal, filter(QFontDatabase.isFixedPitch, families), range(9, 25))),
        _line("Window font", *font("window", window, families, range(11, 19))),
    ]
    foot = _line("Keys, rules and the rest", Button("Edit config.toml", api.commands.actions["settings.edit"].trigger))
    Sheet(api.window, column(Label("Settings", "heading"), 2, *lines, Divider(), foot, gap=10, pad=18), 480)


def _line(title: str, *controls: QWidget) -> Box:
    return row(Label(title, tone="muted"), STRETCH, *controls, gap=6)
