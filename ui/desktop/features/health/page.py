"""Each actor's state, with the end of its log. It reads supervisord and files, so it works when the bus does not."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent

from talkak.proto.client import Client
from talkak.proto.errors import TalkakError
from talkak.proto.messages.actor import ACTORS
from talkak.ui.admin import supervisor
from talkak.ui.admin.supervisor import ActorHealth
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.health.findings import DoctorFindings
from talkak.ui.desktop.kit.code import CodeView
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Label, Text
from talkak.ui.desktop.kit.layout import Columns, Divider, Scroll, column, row
from talkak.ui.desktop.kit.page import View
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.values import byte_size, counted, duration

TICK_MILLISECONDS = 1000
TAIL_BYTES = 64_000
_TONES: dict[str, Tone] = {"running": "muted", "starting": "warning"}

T = TypeVar("T")


class HealthPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Health")
        self._api = api
        self._asking = False
        self._shown_log: str | None = None
        self.actors, self.log = RowList(), CodeView()
        self._name, self._problem = Label(style="strong"), Text(tone="danger")
        self._start = Button("Start Talkak", lambda: api.run("talkak.start"), kind="primary", small=True)
        self._restart = Button("Restart", self._restart_actor, icon="arrow-clockwise", small=True)
        self._start.hide()
        self.tools.add(self._start)
        detail = column(row((self._name, 1), self._restart), self._problem, (self.log, 1), pad=12)
        self.findings = DoctorFindings(api)
        self.set_content((Scroll(self.findings), 1), Divider(), (Columns(self.actors, detail, widths=(340,)), 4))
        self._timer = QTimer(self, interval=TICK_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        self.actors.selected.connect(lambda _: self._show_current())
        self._show([ActorHealth(name=name, state="unknown") for name in ACTORS])
        self.setFocusProxy(self.actors)

    def open(self, **arguments: Any) -> None:
        self.findings.examine()
        self.actors.select(arguments.get("actor", ""))

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self._look()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _look(self) -> None:
        self._show_current()
        if not self._asking:
            self._asking = True
            self._api.bus.in_thread(lambda: self._with_client(supervisor.health), self._show, self._show_down)

    def _show(self, actors: list[ActorHealth]) -> None:
        self._asking = False
        running = sum(actor.state == "running" for actor in actors)
        self.subtitle.set(f"{running} of {len(actors)} actors running")
        self._start.setVisible(any(actor.state == "stopped" for actor in actors))
        self.actors.set_rows([_row(actor) for actor in actors])
        self._show_current()

    def _show_down(self, _: TalkakError) -> None:
        self._show([ActorHealth(name=name, state="stopped") for name in ACTORS])

    def _show_current(self) -> None:
        if not (current := self.actors.current):
            return
        self._name.set(f"{current.key}.log")
        self._problem.set(current.value.problem or "")
        self._problem.setVisible(bool(current.value.problem))
        tail, bar = self._tail(current.key), self.log.verticalScrollBar()
        # The log is not replaced under a selection, which the user may be about to copy.
        if tail != self._shown_log and not (self.log.hasFocus() and self.log.textCursor().hasSelection()):
            following, position = bar.value() == bar.maximum() or not self.log.hasFocus(), bar.value()
            self._shown_log = tail
            self.log.set(tail)
            bar.setValue(bar.maximum() if following else position)

    def _tail(self, actor: str) -> str:
        try:
            with self._api.bus.home.log(actor).open("rb") as log:
                log.seek(max(0, log.seek(0, os.SEEK_END) - TAIL_BYTES))
                return log.read().decode(errors="replace").rstrip()
        except OSError:
            return ""

    def _restart_actor(self) -> None:
        if current := self.actors.current:
            self._api.bus.in_thread(
                lambda: self._with_client(lambda client: supervisor.restart(client, current.key)),
                lambda _: self._look(),
            )

    def _with_client(self, operation: Callable[[Client], T]) -> T:
        with Client(self._api.bus.home) as client:
            return operation(client)


def _row(actor: ActorHealth) -> ListRow:
    details = [
        actor.uptime is not None and f"up {duration(actor.uptime)}",
        actor.restarts is not None and counted(actor.restarts, "restart"),
        actor.memory and byte_size(actor.memory),
        actor.pid and f"pid {actor.pid}",
    ]
    detail = " · ".join(map(str, filter(None, details))) or "no process"
    return ListRow(
        actor.name,
        actor.name,
        detail,
        chips=[(actor.state.capitalize(), _TONES.get(actor.state, "danger"))],
        value=actor,
    )
