"""What only the terminal shows: ended panes, dialogs that an agent tells nobody of, and agents that no shim started.

Each look costs a tmux command, so looks follow a cause, such as a key or a hook, and thin out after it.
"""

import contextlib
import time
from functools import partial

from talkak.actors.agents.screen import Look
from talkak.actors.agents.signals import Signal, reader
from talkak.actors.hook_tailer.spool.tailer import Tailer
from talkak.actors.hook_tailer.state.model import AgentProcess
from talkak.actors.hook_tailer.state.pane_states import PaneStates
from talkak.actors.hook_tailer.state.processes import SHELLS, find_agent, is_stopped
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import TalkakError
from talkak.proto.messages.terminal import Terminal, TerminalList, TerminalRead

EAGER = (0.04, 0.08, 0.12, 0.12, *[0.25] * 5, 0.5, 1.0)  # pauses between looks, when a dialog is about to come or go
LAZY = (0.3, 0.5, 1.5)
STARTING_PAUSE, STARTING_SECONDS = 0.15, 60
SESSION_SECONDS = 5  # after this long, an input box means ready even if no conversation can be seen
DRAWING_SECONDS = 1  # a dialog that an agent's files announce is on the screen by then
REFUSAL_SECONDS = 0.3
OPENING_SECONDS = 30
TICK_SECONDS = 0.5
BYPASSED = "It was started past Talkak's shim. Type plain `{}` in the pane's own shell."


class ScreenWatch:
    def __init__(self, actor: Actor, workspace: WorkspaceMirror, states: PaneStates, tailer: Tailer) -> None:
        self._actor, self._workspace, self._states, self._tailer = actor, workspace, states, tailer
        self.terminals: dict[str, Terminal] = {}
        self.survey = SyncTask(actor, "reading the terminals", self._survey)
        self._timers: dict[str, Callback] = {}
        self._causes: dict[str, object] = {}
        self._typed_at: dict[str, float] = {}
        self._closed_at: dict[str, float] = {}
        self._searched: dict[str, tuple[int, str]] = {}
        self._ticking = False
        tailer.on_signal.append(self._passed)

    def typed(self, pane: str) -> None:
        self._typed_at[pane] = time.time()
        model = self._states.panes.get(pane)
        self._plan(pane, EAGER if model and model.state == "blocked" else LAZY)

    def review(self, *panes: str) -> None:
        """Looks again at panes that are new or whose events were missed; at all panes if none is named."""
        self.survey.wake()
        for pane in panes or self._states.panes:
            self._plan(pane, LAZY)

    async def read(self, pane: str, agent: str, *, roomy: bool = False) -> Look:
        screen = await self._actor.call(TerminalRead(pane=pane, styled=True, roomy=roomy))
        return reader(agent).read_screen(screen.text, screen.title)

    def _passed(self) -> None:
        for pane in self._tailer.touched:
            run = self._states.run(pane)
            cause = run and (run.start.pid, run.asked, run.dialog, run.working)
            if cause != self._causes.get(pane):
                self._causes[pane] = cause
                if run and _needs_screen(run):
                    self._plan(pane, EAGER if run.asked or not run.ready else LAZY)
                elif not run:
                    self._searched.pop(pane, None)
        if not self._ticking and self._busy():
            self._ticking = True
            self._actor.after(TICK_SECONDS, self._tick)

    def _busy(self) -> dict[str, AgentProcess]:
        panes = ((pane, model.run) for pane, model in self._states.panes.items() if model.state in ("thinking", "tool"))
        return {pane: run for pane, run in panes if run}

    def _tick(self) -> None:
        """File events can be late or lost, and a dialog can open with no hook."""
        self._ticking = False
        if busy := self._busy():
            self._tailer.look(*busy)
            if any(map(_needs_screen, busy.values())):
                self.survey.wake()

    def _plan(self, pane: str, pauses: tuple[float, ...]) -> None:
        if cancel := self._timers.pop(pane, None):
            cancel()
        if pauses:
            self._timers[pane] = self._actor.after(pauses[0], partial(self._look, pane, pauses[1:]))

    async def _look(self, pane: str, pauses: tuple[float, ...]) -> None:
        run = self._states.run(pane)
        starting = run and not run.ready and not run.dialog and time.time() - run.started_at < STARTING_SECONDS
        self._plan(pane, (STARTING_PAUSE,) if starting else pauses)
        if not run:
            self.survey.wake()
        elif (stopped := is_stopped(run.start.pid)) != run.suspended:
            self._tailer.tell(pane, Signal("suspended" if stopped else "continued", time.time(), "the process's state"))
        elif _needs_screen(run):
            with contextlib.suppress(TalkakError):  # the pane was closed, or pty_bridge is away
                began = time.time()
                self._judge(pane, run, await self.read(pane, run.start.agent), began)

    def _judge(self, pane: str, seen: AgentProcess, look: Look, at: float) -> None:
        model, watch = self._states.panes.get(pane), self._tailer.watches.panes.get(pane)
        run = model.run if model else None
        if not model or not run or not watch or (run.start, run.dialog) != (seen.start, seen.dialog):
            return
        if look.dialog and _needs_screen(run) and run.worked_at <= at and run.outcome_at <= at:
            self._tailer.tell(pane, Signal("dialog", at, "a dialog on the screen", text=look.dialog))
        if not look.prompt or (run.ready and not run.dialog):
            self._closed_at.pop(pane, None)
        if not look.prompt or not _needs_screen(run):
            return
        found = None
        if not run.working and not run.subagents:
            # A subagent's thread is from before the end of the turn.
            found = watch.live_source.find_session(max(run.worked_at, run.outcome_at, model.since if run.turns else 0))
        if found and (found.session != run.session or (found.transcript and not run.transcript)):
            self._tailer.tell(pane, found)
        # The input box is drawn before the start-up dialogs are.
        if not run.ready and not found and at - self._closed_at.setdefault(pane, at) < SESSION_SECONDS:
            self._plan(pane, (STARTING_PAUSE,))
            return
        drawn = not run.dialog or self._typed_at.get(pane, 0) > model.since or at - model.since > DRAWING_SECONDS
        # A refusal closes the dialog before its hook fires, and must not look like a tool that was allowed.
        answered = not (run.dialog and run.working) or at - self._closed_at.setdefault(pane, at) > REFUSAL_SECONDS
        if drawn and answered:
            self._tailer.tell(pane, Signal("ready", at, "the input box on the screen"))
        if not run.hooked and not run.unhooked and (cause := watch.live_source.why_unhooked()):
            self._tailer.tell(pane, Signal("unhooked", at, "the agent's settings", text=cause))

    async def _survey(self) -> None:
        panes, at = (await self._workspace.fresh()).panes, time.time()
        known, self.terminals = self.terminals, {t.pane: t for t in (await self._actor.call(TerminalList())).terminals}
        await self._tailer.catch_up()
        for pane in panes:
            model, terminal = self._states.panes.get(pane.id), self.terminals.get(pane.id)
            opening = not terminal and pane.id not in known and at - pane.created_at < OPENING_SECONDS
            if not model or (opening and not model.history):
                continue
            ended = "its tmux session was lost" if not terminal else terminal.epitaph[1:-1] if terminal.ended else ""
            if ended != model.ended:
                self._tailer.tell(pane.id, Signal("terminal", at, f"tmux: {ended or 'it runs'}", text=ended))
            if terminal and not ended:
                self._inspect(terminal, model.run)
        for gone in self._causes.keys() - self._states.panes.keys():
            for table in (self._timers, self._causes, self._typed_at, self._closed_at, self._searched):
                table.pop(gone, None)

    def _inspect(self, terminal: Terminal, run: AgentProcess | None) -> None:
        if run:
            if not run.dialog and reader(run.start.agent).title_asks(terminal.title):
                self._plan(terminal.pane, EAGER[:1])
            return
        before, self._searched[terminal.pane] = self._searched.get(terminal.pane), (terminal.pid, terminal.program)
        if terminal.program in SHELLS or before == self._searched[terminal.pane]:
            return
        if found := find_agent(terminal.pid):
            start, at = found
            cause = "" if start.flags is None else BYPASSED.format(start.agent)
            self._tailer.tell(terminal.pane, Signal("launched", at, "a process in the pane", text=cause, start=start))


def _needs_screen(run: AgentProcess) -> bool:
    if run.start.headless or run.suspended:
        return False
    return not (run.ready or run.reports) or not reader(run.start.agent).TELLS_DIALOGS
