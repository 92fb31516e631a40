"""The current project: its name and tools, over its panes or what to do to get one."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy

from talkak.ui.desktop import theme
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.controls import Button, Kind
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import Box, Card, row
from talkak.ui.desktop.kit.page import EmptyState
from talkak.ui.desktop.panes.area import PaneArea
from talkak.ui.desktop.scene import short_path


class Board(Box):
    def __init__(self, desk: Desk) -> None:
        super().__init__(gap=4)
        self._desk = desk
        self.area = PaneArea(desk)
        self._name, self._folders = Label(style="heading"), Label(tone="faint", path=True)
        self._folders.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        tools = sorted((c for c in desk.commands if c.toolbar), key=lambda command: command.id == "pane.new")
        self._tools = {command.id: self._button(command.id, "ghost") for command in tools}
        buttons = row(*self._tools.values(), gap=2)
        self._bar = row(self._name, (self._folders, 1), buttons, gap=10, pad=(10, 0, 0, 0))
        self._bar.setFixedHeight(theme.scaled(30))
        self._empty, self._reason = Card(), ""
        self.add(self._bar, (self.area, 1), (self._empty, 1))
        desk.workspace_changed.connect(self._refresh)
        desk.current_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project = self._desk.project
        self._name.set(project.name if project else "")
        folders = " · ".join(map(short_path, project.folders)) if project else ""
        self._folders.set(folders or "Sessions that no project lists. Drag each to a project, or close it.")
        reason = (
            "waiting" if not self._desk.loaded else "projects" if not project else "" if project.layout else "panes"
        )
        if reason != self._reason:
            self._reason = reason
            self._empty.replace(self._empty_state(reason))
        self._bar.setVisible(bool(project))
        self._empty.setVisible(bool(reason))
        self.area.setVisible(not reason)
        self.box.activate()

    def _empty_state(self, reason: str) -> EmptyState | None:
        keys = self._desk.commands.keys
        if reason == "projects":
            hint = "A project is a folder that your agents work in. Talkak reads only the folders that you add."
            return EmptyState("folder-simple-plus", "Add your first project", hint, self._button("project.add"))
        if reason == "panes":
            hint = "Open a pane and type claude or codex in it. It keeps running when you close this window."
            finder = f"\n\n{keys('palette.open')} finds every command." if keys("palette.open") else ""
            return EmptyState("terminal-window", "No panes yet", hint + finder, self._button("pane.new"))
        return None

    def _button(self, name: str, kind: Kind = "primary") -> Button:
        command, commands = self._desk.commands[name], self._desk.commands
        text = "" if kind == "ghost" else command.title
        return Button(text, partial(self._desk.run, name), kind, icon=command.icon, tip=commands.tip(name))
