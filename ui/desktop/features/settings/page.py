"""The settings that people change most. Each takes effect as it is chosen, and typed text when the user leaves it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtGui import QFontDatabase, QHideEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from talkak.proto import config
from talkak.proto.bus.wire import describe
from talkak.proto.errors import Invalid, TalkakError
from talkak.proto.messages.checks import CheckSet
from talkak.proto.messages.task_actions import TaskSetUp
from talkak.proto.messages.workspace import Project, Workspace
from talkak.proto.settings.approvals import Approvals
from talkak.proto.settings.checks import CheckSettings
from talkak.proto.settings.notify import Notify
from talkak.proto.settings.tasks import TaskSettings
from talkak.proto.settings.terminal import TerminalSettings
from talkak.proto.settings.window import WindowSettings
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.settings.keys import change_key
from talkak.ui.desktop.features.settings.store import save
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import Button, Segmented, Select, TextArea, Toggle
from talkak.ui.desktop.kit.labels import Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Box, Item, Scroll, column, row
from talkak.ui.desktop.kit.page import PAD, View

THEMES = {"system": "System", "dark": "Dark", "light": "Light"}
STATES = {"blocked": "Needs you", "done": "Done", "limited": "At a limit", "failed": "Failed", "exited": "Exited"}
RULES = {
    "force_push": "Force pushes",
    "discard_work": "Discarding work",
    "recursive_delete": "Deleting folders",
    "drop_data": "Dropping data",
    "publish": "Publishing",
    "download_to_shell": "Running a download",
}
WIDTH, TITLE_WIDTH = 820, 150


class SettingsPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Settings")
        self._api, self._commands = api, column()
        self.fields: dict[str, TextArea] = {}
        self._save_buttons: dict[str, Button] = {}
        self.tools.add(Button("Edit config.toml", partial(api.run, "settings.edit"), small=True))

    def open(self, **_: Any) -> None:
        try:
            groups = [self._project(), self._notifications(), self._approvals(), self._look()]
        except Invalid as error:
            return self.show_error(error)
        body = column(*groups, STRETCH, gap=12, pad=PAD)
        body.setMaximumWidth(theme.scaled(WIDTH))
        return self.set_content((Scroll(body), 1))

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._save_typed()

    def _save_typed(self) -> None:
        for button in self._save_buttons.values():
            if isValid(button) and not button.isHidden():
                button.click()

    def _project(self) -> Item:
        workspace, here = self._api.model.workspace, self._api.place.project
        if not here:
            return None
        names, self._commands = {project.id: project.name for project in workspace.projects}, column()
        self._show_commands(here)
        choice = Select(names, partial(self._switch, workspace), here.id)
        return BorderedBox(row(Label("Commands of", "heading"), choice, STRETCH), self._commands)

    def _switch(self, workspace: Workspace, project: str) -> None:
        self._save_typed()
        self._show_commands(workspace.project(project))

    def _show_commands(self, project: Project) -> None:
        api, names = self._api, (project.name, project.id)
        check, tasks = config.load(api.home, CheckSettings, names), config.load(api.home, TaskSettings, names)

        def field(title: str, hint: str, text: str, request: Callable[[str], CheckSet | TaskSetUp]) -> Box:
            return self._field(title, hint, text, lambda typed, done: api.bus.ask(request(typed), lambda _: done()))

        self._commands.replace(
            field(
                "Check",
                "What must pass before a merge, such as pytest -q",
                check.command,
                lambda t: CheckSet(project=project.id, command=t),
            ),
            field(
                "Set-up",
                "What runs in each new worktree, such as npm ci",
                tasks.setup,
                lambda t: TaskSetUp(project=project.id, setup=t),
            ),
            field(
                "Run",
                "What starts the dev server, on $TALKAK_PORT",
                tasks.run,
                lambda t: TaskSetUp(project=project.id, run=t),
            ),
        )

    def _notifications(self) -> BorderedBox:
        now = config.load(self._api.home, Notify)
        desktop = Toggle("Show them on the desktop", now.desktop, partial(self._save, ("notify", "desktop")))
        states = _toggles(STATES, now.states, lambda on: self._save(("notify", "states"), on))
        return BorderedBox(Label("Notifications", "heading"), _line("For", *states), _line("", desktop))

    def _approvals(self) -> BorderedBox:
        now = config.load(self._api.home, Approvals)

        def patterns(title: str, hint: str, key: str, present: list[str]) -> Box:
            def keep(text: str, done: Callable[[], object]) -> None:
                lines = [line.strip() for line in text.splitlines() if line.strip()]
                done() if self._save(("approvals", key), lines, Approvals) else None

            return self._field(title, hint, "\n".join(present), keep)

        on = [rule for rule in RULES if rule not in now.off]
        rules = _toggles(RULES, on, lambda on: self._save(("approvals", "off"), [r for r in RULES if r not in on]))
        return BorderedBox(
            Label("Approvals", "heading"),
            _line("Hold for approval", *rules[:3]),
            _line("", *rules[3:]),
            patterns("Also hold", "The start of a command on each line, such as terraform apply", "hold", now.hold),
            patterns("Never hold", "A whole command on each line. * is any text.", "allow", now.allow),
            Text("A project's own table in config.toml outweighs these, and the notifications.", "small", "faint"),
        )

    def _look(self) -> BorderedBox:
        api = self._api
        window, terminal = config.load(api.home, WindowSettings), config.load(api.home, TerminalSettings)
        families = [family for family in QFontDatabase.families() if not QFontDatabase.isPrivateFamily(family)]

        def font(
            table: str, now: WindowSettings | TerminalSettings, names: Iterable[str], sizes: range
        ) -> list[QWidget]:
            choices = {"": "Default"} | {name: name for name in (*names, now.font) if name}
            pixels = {size: f"{size} px" for size in sorted({*sizes, now.font_size})}
            return [
                Select(choices, partial(self._save, (table, "font")), now.font),
                Select(pixels, partial(self._save, (table, "font_size")), now.font_size),
            ]

        return BorderedBox(
            Label("The window", "heading"),
            _line("Theme", Segmented[str](THEMES, partial(self._save, ("window", "theme")), window.theme)),
            _line(
                "Terminal font", *font("terminal", terminal, filter(QFontDatabase.isFixedPitch, families), range(9, 25))
            ),
            _line("Window font", *font("window", window, families, range(11, 19))),
            _line(
                "Keys",
                Button("Change a key…", partial(change_key, api)),
                Button("Show all", partial(api.run, "shortcuts.open"), "ghost"),
            ),
        )

    def _field(self, title: str, hint: str, text: str, keep: Callable[[str, Callable[[], object]], object]) -> Box:
        """`keep` saves the text, and then calls its second argument. Save shows while the text is not saved."""

        def saved() -> None:
            self._api.toast(f"Saved: {title}.")
            button.hide() if isValid(button) else None

        field = self.fields[title] = TextArea(hint, lines=min(max(2, text.count("\n") + 1), 8))
        field.setPlainText(text)
        button = Button("Save", lambda: keep(field.toPlainText().strip(), saved), "primary")
        button.hide()
        self._save_buttons[title] = button
        field.textChanged.connect(button.show)
        field.submitted.connect(button.click)
        return row(_title(title), (field, 1), button, gap=6)

    def _save(self, keys: tuple[str, str], value: object, section: type[config.Section] | None = None) -> bool:
        try:
            section.model_validate({keys[1]: value}) if section else None
            save(self._api.home, keys, value)
        except (TalkakError, OSError, ValidationError) as error:
            self._api.complain(describe(error) if isinstance(error, ValidationError) else error)
            return False
        return True


def _toggles(labels: Mapping[str, str], on: Sequence[str], changed: Callable[[list[str]], object]) -> list[Toggle]:
    def tell(_: bool) -> None:
        changed([name for name, toggle in toggles.items() if toggle.isChecked()])

    toggles = {name: Toggle(label, name in on, tell) for name, label in labels.items()}
    return list(toggles.values())


def _title(text: str) -> Label:
    title = Label(text, tone="muted")
    title.setFixedWidth(theme.scaled(TITLE_WIDTH))
    return title


def _line(title: str, *controls: QWidget) -> Box:
    return row(_title(title), *controls, STRETCH, gap=6)
