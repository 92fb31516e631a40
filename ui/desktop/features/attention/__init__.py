"""Who needs the user: the tally, the jump to the longest wait, and the offer to resume."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication

from talkak.proto.errors import Refused, TalkakError
from talkak.proto.messages.status import PaneResume, PaneStatus, needs_user
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.attention.notices import Notices
from talkak.ui.desktop.features.attention.seen import SeenMarker
from talkak.ui.desktop.indicators import Badge
from talkak.ui.desktop.kit.labels import Chip, Label
from talkak.ui.desktop.kit.layout import row
from talkak.ui.text.values import counted
from talkak.ui.text.waits import waiting


def install(api: FeatureApi) -> None:
    attention = WaitingPanes(api)
    Notices(api)
    add = api.add_command
    add("attention.next", "Go to the longest wait", attention.jump, "Mod+J", "Go", "bell-simple", repeats=False)
    add("pane.resume", "Resume the pane's conversation", attention.resume, "Mod+Alt+Return", "Layout", "play")
    add("pane.resume_all", "Resume all conversations", attention.resume_all, (), "Layout", "fast-forward")
    add("pane.unhooked", "Why this agent has no hooks", attention.explain_unhooked, listed=False)


class WaitingPanes(QObject):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(api)
        self._api = api
        self._resuming: list[str] = []
        self._jumped_to, self._seen = "", SeenMarker(api)
        self._needing = Chip("", "warning", "warning-circle-fill", self.jump, "Go to the longest wait")
        self._unseen = Chip("", "accent", "check-circle-fill", self.jump, "Go to the longest wait")
        self._cut_off = Chip("", "accent", "play-fill", self.resume_all)
        self._working = Label(style="small", tone="faint")
        api.indicators.add_status_item(row(self._needing, self._unseen, self._cut_off, self._working, gap=6), 10)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh)
        for signal in (
            api.model.status_changed,
            api.model.workspace_changed,
            api.place.changed,
            api.navigator.pages.changed,
        ):
            signal.connect(self._refresh_soon)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusWindowChanged.connect(self._refresh_soon)
        self._refresh()

    def jump(self) -> None:
        """Go to the longest wait. Pressed again, the key goes to the next pane that waits."""
        api = self._api
        queue = [status.pane for status in waiting(self._statuses())]
        if not queue:
            api.toast("Nobody is waiting for you.")
            return
        again = (
            api.place.pane
            and api.place.pane.id == self._jumped_to
            and self._jumped_to in queue
            and not api.navigator.pages.current
        )
        self._jumped_to = queue[(queue.index(self._jumped_to) + 1) % len(queue) if again else 0]
        api.navigator.show_pane(self._jumped_to)

    def resume(self, pane: str | None = None) -> None:
        self._resume([self._api.place.need_pane(pane).id])

    def resume_all(self, pane: str | None = None) -> None:
        panes = [status.pane for status in self._statuses() if status.resumable]
        if not panes:
            raise Refused("No pane has a conversation that was cut off.")
        self._resume(panes)

    def explain_unhooked(self, pane: str) -> None:
        self._api.toast(self._api.model.statuses[pane].unhooked, "warning")

    def _resume(self, panes: list[str]) -> None:
        """Resume the panes one after another: a dozen agents that start at once would stall the machine."""
        idle = not self._resuming
        self._resuming += [pane for pane in panes if pane not in self._resuming]
        if idle:
            self._resume_first()

    def _resume_first(self) -> None:
        def ended(answer: PaneStatus | TalkakError) -> None:
            if isinstance(answer, TalkakError):
                self._api.complain(answer)
            del self._resuming[0]
            self._resume_first()

        if self._resuming:
            self._api.bus.ask(PaneResume(pane=self._resuming[0]), ended, ended)

    def _statuses(self) -> list[PaneStatus]:
        return [status for status in self._api.model.statuses.values() if status.pane in self._api.model.panes]

    def _refresh_soon(self) -> None:
        self._soon.start()

    def _refresh(self) -> None:
        api, statuses = self._api, self._statuses()
        in_sight = api.navigator.panes_in_sight()
        self._seen.watch()
        for status in statuses:
            mark = Badge("No hooks", "warning", "link-break", status.unhooked, "pane.unhooked", 5, in_sidebar=True)
            api.indicators.set_badge(status.pane, "unhooked", mark if status.unhooked else None)
        cut_off = sum(s.attention == "lost" for s in statuses)
        needing = sum(map(needs_user, statuses))
        unseen = sum(s.attention == "unseen" and s.pane not in in_sight for s in statuses)
        working = sum(s.state in ("thinking", "tool") for s in statuses)
        tally: list[tuple[Chip | Label, int, str]] = [
            (self._needing, needing, f"{needing} need{'s' if needing == 1 else ''} you"),
            (self._unseen, unseen, f"{unseen} finished"),
            (self._cut_off, cut_off, f"Resume {counted(cut_off, 'conversation')}"),
            (self._working, working, f"{working} working"),
        ]
        for widget, count, text in tally:
            if widget.text() != text:
                widget.set(text)
                widget.setVisible(bool(count))
