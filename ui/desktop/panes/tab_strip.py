"""The tabs of the current task, or of the main checkout."""

from functools import partial

from talkak.proto.messages.workspace import panes_in
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button, Select
from talkak.ui.desktop.kit.layout import Box

MOST_BUTTONS = 5
LONGEST_NAME = 16


class TabStrip(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(across=True, gap=2)
        self._api = api
        self._shown: object = None
        for signal in (api.model.workspace_changed, api.place.changed, api.model.status_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        api = self._api
        tabs = {tuple(panes): self._name(panes) for panes in map(panes_in, api.place.task_tabs())}
        current = tuple(panes_in(api.place.tab))
        waits = [tab for tab in tabs if any(api.indicators.look(pane)[1] == "warning" for pane in tab)]
        if self._shown == (shown := (tabs, current, waits)):
            return
        self._shown = shown
        if len(tabs) > MOST_BUTTONS:
            numbered = {tab: f"{name} ({index} of {len(tabs)})" for index, (tab, name) in enumerate(tabs.items(), 1)}
            self.replace(Select(numbered, self._go, current))
            return
        buttons = []
        for tab, name in tabs.items() if len(tabs) > 1 else ():
            icon = "warning-circle-fill" if tab in waits else ""
            buttons.append(button := Button(name, partial(self._go, tab), "ghost", icon=icon, small=True))
            button.setCheckable(True)
            button.setChecked(tab == current)
        self.replace(*buttons)

    def _name(self, panes: list[str]) -> str:
        name = self._api.model.own_title(panes[0])
        name = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
        return name + f" +{len(panes) - 1}" * (len(panes) > 1)

    def _go(self, tab: tuple[str, ...]) -> None:
        self._shown = None  # the click has toggled its button
        self._api.navigator.show_pane(self._api.place.last_visited(tab))
        self._refresh()
