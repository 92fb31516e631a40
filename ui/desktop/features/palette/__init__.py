"""The command palette and the shortcut sheet."""

from functools import partial

from PySide6.QtCore import Qt

from talkak.proto.messages.workspace import panes_in
from talkak.ui.desktop.commands import MENUS
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.labels import Label, tooltip
from talkak.ui.desktop.kit.layout import STRETCH, Box, Divider, Scroll, column, row
from talkak.ui.desktop.kit.picker import Picker
from talkak.ui.desktop.kit.rows import ListRow

COLUMNS = 3
ORDER = ("Pane", "Go", "Project", "View", "Help", "Layout", "Edit", None)


def install(api: FeatureApi) -> None:
    api.add_command("palette.open", "Command palette", partial(_palette, api), ("Mod+P", "Mod+K"), "Help", "command")
    api.add_command("shortcuts.open", "Keyboard shortcuts", partial(_shortcuts, api), "Mod+/", "Help", "keyboard")


def _palette(api: FeatureApi) -> None:
    commands = [command for command in api.commands if command.listed and command.id != "palette.open"]
    # With nothing typed, what is used most comes first: commands that have both an icon and a key.
    commands.sort(key=lambda c: (not (c.icon and c.keys), ORDER.index(c.menu)))
    rows = [
        ListRow(
            c.id,
            c.title,
            meta=api.commands.keys(c.id),
            icon=c.icon or "caret-right",
            value=partial(api.run, c.id),
            tip=c.id,
        )
        for c in commands
    ]
    for project in api.model.workspace.projects:
        go = partial(api.navigator.show_project, project.id)
        rows.append(ListRow(project.id, project.name, meta="Project", icon="folder-simple", value=go))
        for pane in panes_in(project.layout):
            title = f"{api.model.pane_title(pane)} in {project.name}"
            label, tone, icon = api.indicators.look(pane)
            rows.append(ListRow(pane, title, "", label, icon, tone, value=partial(api.navigator.show_pane, pane)))

    def search(query: str) -> list[ListRow]:
        run = partial(api.run, "search.open", query=query)
        return [ListRow("", f"Search the record for “{query}”", icon="magnifying-glass", value=run)] if query else []

    Picker(api.window, "Run a command, or go to a pane or project", rows, search)


def _shortcuts(api: FeatureApi) -> None:
    keys = api.commands.keys
    groups = {
        menu: [(c.id, c.title, keys(c.id)) for c in api.commands if c.menu == menu and keys(c.id)] for menu in MENUS
    }
    groups["Project"].append(("project.1", "Go to project 1 to 9", f"{keys('project.1')}…9"))
    columns: list[list[Box | Label | int]] = [[] for _ in range(COLUMNS)]
    for menu, entries in sorted(groups.items(), key=lambda group: -len(group[1])):
        if entries:
            min(columns, key=len).extend([Label(menu, "caption", "accent"), *(_entry(*entry) for entry in entries), 10])
    body = row(*((column(*items, STRETCH, gap=4), 1) for items in columns), gap=28, pad=(18, 14, 18, 4))
    scroll = Scroll(body)
    scroll.setMinimumHeight(min(body.sizeHint().height(), api.window.height() - 170))
    change = Button("Change keys", api.commands.actions["settings.open"].trigger, small=True)
    hint = Label("Point at a command for its id in [window.keys].", "small", "faint")
    top = row(Label("Keyboard shortcuts", "heading"), STRETCH, hint, change, pad=(18, 12))
    Sheet(api.window, column(top, Divider(), scroll, gap=0, pad=(0, 0, 0, 6)), width=1080)
    scroll.setFocus(Qt.FocusReason.OtherFocusReason)


def _entry(name: str, title: str, keys: str) -> Box:
    entry = row((Label(title.rstrip("…"), "small"), 1), shown := Label(keys, "small", "muted"))
    shown.setMinimumWidth(shown.sizeHint().width())
    entry.setToolTip(tooltip(name))
    return entry
