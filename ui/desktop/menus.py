"""Menus, made from the command registry."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QMenuBar

from talkak.ui.desktop.commands import MENUS, Menu
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import MenuEntry


def fill(api: FeatureApi, top: QMenu | QMenuBar) -> None:
    for name in MENUS:
        _add(api, top.addMenu(name), name)


def show_main_menu(api: FeatureApi, at: QPoint) -> None:
    fill(api, menu := _popup(api))
    menu.popup(at)


def show_pane_menu(api: FeatureApi, at: QPoint, first: MenuEntry = None) -> None:
    menu = _popup(api)
    if first:
        menu.addAction(first[0].replace("&", "&&")).triggered.connect(lambda: first[1]())
    menu.addActions(
        [api.commands.actions[name] for name in ("terminal.copy", "terminal.paste") if name in api.commands]
    )
    menu.addSeparator()
    _add(api, menu, "Pane")
    menu.popup(at)


def show_project_menu(api: FeatureApi, at: QPoint) -> None:
    _add(api, menu := _popup(api), "Project")
    menu.popup(at)


def _popup(api: FeatureApi) -> QMenu:
    menu = QMenu(api.window)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def _add(api: FeatureApi, menu: QMenu, name: Menu) -> None:
    """What the menu is named after comes first, and what features add to it after a line."""
    members = [command.id for command in api.commands if command.menu == name and command.listed]
    own = [member for member in members if member.startswith(f"{name.lower()}.")]
    for group in (own, [member for member in members if member not in own]):
        menu.addSeparator()
        menu.addActions([api.commands.actions[member] for member in group])
