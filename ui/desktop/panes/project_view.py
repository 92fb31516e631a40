"""The current project: its name and tools, over its panes or what to do to get one."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import Button, Kind
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import BorderedBox, Box, row
from talkak.ui.desktop.kit.page import EmptyState
from talkak.ui.desktop.panes.area import PaneArea
from talkak.ui.desktop.panes.start_bar import StartBar
from talkak.ui.desktop.panes.tab_strip import TabStrip
from talkak.ui.text.agents import agent_commands
from talkak.ui.text.paths import short_path

LABELLED = 940  # from this width on, the tools show their names


class ProjectView(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=4)
        self._api = api
        self.area = PaneArea(api)
        self._name, self._folders = Label(style="heading"), Label(tone="faint", path=True)
        self._folders.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        tools = sorted((c for c in api.commands if c.toolbar), key=lambda command: command.id == "pane.new")
        self._tools = {command.id: self._button(command.id, "ghost") for command in tools}
        buttons = row(*self._tools.values(), gap=2)
        self._bar = row(self._name, TabStrip(api), (self._folders, 1), buttons, gap=10, pad=(10, 0, 0, 0))
        self._bar.setFixedHeight(theme.scaled(30))
        self._empty, self._reason = BorderedBox(), ""
        self._start = StartBar(api)
        self.add(self._bar, (self.area, 1), (self._empty, 1), self._start)
        self._bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        api.model.tasks_changed.connect(self._refresh)
        api.model.workspace_changed.connect(self._refresh)
        api.place.changed.connect(self._refresh)
        api.model.agents_changed.connect(self._reword)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for name, button in self._tools.items():
            button.set(self._api.commands[name].title.rstrip("…") if self.width() >= theme.scaled(LABELLED) else "")

    def _reword(self) -> None:
        self._empty.replace(self._empty_state(self._reason))

    def _refresh(self) -> None:
        project = self._api.place.project
        self._name.set(project.name if project else "")
        folders = " · ".join(map(short_path, project.folders)) if project else ""
        if task := self._api.place.pane and self._api.model.task_of(self._api.place.pane.id):
            folders = " · ".join(filter(None, (f"{task.own_branch} into {task.base}", task.url)))
        self._folders.set(folders or "Sessions that no project lists. Drag each to a project, or close it.")
        reason = (
            "waiting"
            if not self._api.model.loaded
            else "projects"
            if not project
            else ""
            if project.layout
            else "panes"
        )
        if reason != self._reason:
            self._reason = reason
            self._empty.replace(self._empty_state(reason))
        self._bar.setVisible(bool(project))
        self._start.setVisible(bool(project) and self._start.wanted)
        self._empty.setVisible(bool(reason))
        self.area.setVisible(not reason)
        self.box.activate()

    def _empty_state(self, reason: str) -> EmptyState | None:
        keys = self._api.commands.keys
        if reason == "projects":
            hint = "A project is a folder that your agents work in. Talkak reads only the folders that you add."
            return EmptyState("folder-simple-plus", "Add your first project", hint, self._button("project.add"))
        if reason == "panes":
            commands = agent_commands(self._api.model.agents)
            hint = f"Open a pane and type {commands} in it. It keeps running when you close this window."
            finder = f"\n\n{keys('palette.open')} finds every command." if keys("palette.open") else ""
            return EmptyState("terminal-window", "No panes yet", hint + finder, self._button("pane.new"))
        return None

    def _button(self, name: str, kind: Kind = "primary") -> Button:
        command, commands = self._api.commands[name], self._api.commands
        text = "" if kind == "ghost" else command.title
        return Button(text, partial(self._api.run, name), kind, icon=command.icon, tip=commands.tip(name))
