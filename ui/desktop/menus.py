"""Menus, made from the command registry."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QMenuBar

from talkak.ui.desktop.commands import MENUS, Menu
from talkak.ui.desktop.desk import Desk


def fill(desk: Desk, top: QMenu | QMenuBar) -> None:
    for name in MENUS:
        _add(desk, top.addMenu(name), name)


def show_main_menu(desk: Desk, at: QPoint) -> None:
    fill(desk, menu := _popup(desk))
    menu.popup(at)


def show_pane_menu(desk: Desk, at: QPoint) -> None:
    menu = _popup(desk)
    menu.addActions(
        [desk.commands.actions[name] for name in ("terminal.copy", "terminal.paste") if name in desk.commands]
    )
    menu.addSeparator()
    _add(desk, menu, "Pane")
    menu.popup(at)


def show_project_menu(desk: Desk, at: QPoint) -> None:
    _add(desk, menu := _popup(desk), "Project")
    menu.popup(at)


def _popup(desk: Desk) -> QMenu:
    menu = QMenu(desk.window)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def _add(desk: Desk, menu: QMenu, name: Menu) -> None:
    """What the menu is named after comes first, and what features add to it after a line."""
    members = [command.id for command in desk.commands if command.menu == name and command.listed]
    own = [member for member in members if member.startswith(f"{name.lower()}.")]
    for group in (own, [member for member in members if member not in own]):
        menu.addSeparator()
        menu.addActions([desk.commands.actions[member] for member in group])
