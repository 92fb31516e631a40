"""The command palette and the shortcut sheet."""

from functools import partial

from PySide6.QtCore import Qt

from talkak.proto.messages.workspace import panes_in
from talkak.ui.desktop import theme
from talkak.ui.desktop.commands import MENUS
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.labels import Label, tooltip
from talkak.ui.desktop.kit.layout import STRETCH, Box, Rule, Scroll, column, row
from talkak.ui.desktop.kit.picker import Picker
from talkak.ui.desktop.kit.rows import Row

COLUMNS = 3
ORDER = ("Pane", "Go", "Project", "View", "Help", "Layout", "Edit", None)


def install(desk: Desk) -> None:
    desk.add_command("palette.open", "Command palette", partial(_palette, desk), ("Mod+P", "Mod+K"), "Help", "command")
    desk.add_command("shortcuts.open", "Keyboard shortcuts", partial(_shortcuts, desk), "Mod+/", "Help", "keyboard")


def _palette(desk: Desk) -> None:
    commands = [command for command in desk.commands if command.listed and command.id != "palette.open"]
    # With nothing typed, what is used most comes first: commands that have both an icon and a key.
    commands.sort(key=lambda c: (not (c.icon and c.keys), ORDER.index(c.menu)))
    rows = [
        Row(
            c.id,
            c.title,
            meta=desk.commands.keys(c.id),
            icon=c.icon or "caret-right",
            value=partial(desk.run, c.id),
            tip=c.id,
        )
        for c in commands
    ]
    for project in desk.workspace.projects:
        go = partial(desk.show_project, project.id)
        rows.append(Row(project.id, project.name, meta="Project", icon="folder-simple", value=go))
        for pane in panes_in(project.layout):
            state, title = desk.state(pane), f"{desk.pane_title(pane)} in {project.name}"
            look = theme.STATE_LABELS[state], theme.STATE_ICONS[state], theme.STATE_TONES[state]
            rows.append(Row(pane, title, "", *look, value=partial(desk.show_pane, pane)))

    def search(query: str) -> list[Row]:
        run = partial(desk.run, "search.open", query=query)
        return [Row("", f"Search the record for “{query}”", icon="magnifying-glass", value=run)] if query else []

    Picker(desk.window, "Run a command, or go to a pane or project", rows, search)


def _shortcuts(desk: Desk) -> None:
    keys = desk.commands.keys
    groups = {
        menu: [(c.id, c.title, keys(c.id)) for c in desk.commands if c.menu == menu and keys(c.id)] for menu in MENUS
    }
    groups["Project"].append(("project.1", "Go to project 1 to 9", f"{keys('project.1')}…9"))
    columns: list[list[Box | Label | int]] = [[] for _ in range(COLUMNS)]
    for menu, entries in sorted(groups.items(), key=lambda group: -len(group[1])):
        if entries:
            min(columns, key=len).extend([Label(menu, "caption", "accent"), *(_entry(*entry) for entry in entries), 10])
    body = row(*((column(*items, STRETCH, gap=4), 1) for items in columns), gap=28, pad=(18, 14, 18, 4))
    scroll = Scroll(body)
    scroll.setMinimumHeight(min(body.sizeHint().height(), desk.window.height() - 170))
    change = Button("Change in config.toml", desk.commands.actions["settings.edit"].trigger, small=True)
    hint = Label("Point at a command for its id in [window.keys].", "small", "faint")
    top = row(Label("Keyboard shortcuts", "heading"), STRETCH, hint, change, pad=(18, 12))
    Sheet(desk.window, column(top, Rule(), scroll, gap=0, pad=(0, 0, 0, 6)), width=1080)
    scroll.setFocus(Qt.FocusReason.OtherFocusReason)


def _entry(name: str, title: str, keys: str) -> Box:
    entry = row((Label(title.rstrip("…"), "small"), 1), shown := Label(keys, "small", "muted"))
    shown.setMinimumWidth(shown.sizeHint().width())
    entry.setToolTip(tooltip(name))
    return entry
