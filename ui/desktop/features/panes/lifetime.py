"""Opening, naming and closing panes."""

import contextlib

from talkak.proto.messages.terminal import Terminal, TerminalList, Terminals
from talkak.proto.messages.workspace import Pane, PaneClose, PaneNew, PaneRename, PaneReopen, Side
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.dialogs import confirm, prompt
from talkak.ui.text.values import one_line

SHELLS = {"bash", "zsh", "fish", "sh", "dash", "ksh", "tcsh", "csh", "nu", "pwsh"}


class Lifetime:
    def __init__(self, api: FeatureApi) -> None:
        self._api = api

    def new(self, project: str | None = None) -> None:
        """In the current task, or in the main checkout of a `project` that is named."""
        api = self._api
        task = api.model.workspace.task_around(api.place.pane.cwd) if api.place.pane and not project else None
        request = PaneNew(project=project or api.place.need_project().id, cwd=task.path if task else None)
        api.navigator.open_pane(request)

    def split(self, side: Side) -> None:
        pane = self._api.place.pane
        self._api.navigator.open_pane(PaneNew(project=pane.project, beside=pane.id, side=side)) if pane else self.new()

    def rename(self) -> None:
        api, pane = self._api, self._api.place.need_pane()

        def rename(name: str) -> None:
            api.bus.ask(PaneRename(pane=pane.id, name=one_line(name)))

        prompt(api.window, "Rename pane", "Rename", rename, pane.name, "Empty to name it after its program")

    def reopen(self, pane: str | None = None) -> None:
        self._revive(self._api.place.need_pane(pane), [])

    def rerun(self, pane: str | None = None) -> None:
        self._revive(found := self._api.place.need_pane(pane), found.command)

    def close(self, pane: str | None = None) -> None:
        api, closing = self._api, self._api.place.need_pane(pane)

        def end() -> None:
            api.bus.ask(PaneClose(pane=closing.id))

        def decide(reply: Terminals) -> None:
            terminal = next((terminal for terminal in reply.terminals if terminal.pane == closing.id), None)
            if program := terminal and running_program(closing, terminal):
                detail = f"{program} is still running in it, and will be ended."
                confirm(api.window, f"Close {api.model.pane_title(closing.id)}?", detail, "Close pane", end)
            else:
                end()

        api.bus.ask(TerminalList(), decide)

    def _revive(self, pane: Pane, command: list[str]) -> None:
        self._api.navigator.show_pane(pane.id)
        self._api.bus.ask(PaneReopen(pane=pane.id, command=command))


def running_program(pane: Pane, terminal: Terminal) -> str | None:
    """What closing would end, other than an idle shell. A job in the background counts."""
    if terminal.ended:
        return None
    if terminal.program not in SHELLS or pane.command:
        return terminal.program
    import psutil

    with contextlib.suppress(psutil.Error):
        return next((child.name() for child in psutil.Process(terminal.pid).children()), None)
    return None
