"""What is kept open for each running agent: its live source, a watch on its end, and the timers that wait for hooks."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from talkak.actors.agents.signals import Signal, reader
from talkak.actors.hook_tailer.state.model import AgentProcess
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.process_exits import ExitWatch, lives
from talkak.actors.runtime.watcher import Watcher
from talkak.proto.bus.socket import Callback

SETTLE_SECONDS = 0.3
HOOK_SILENCE_SECONDS = 3


class AgentWatch:
    def __init__(self, actor: Actor, run: AgentProcess, look: Callback, tell: Callable[[Signal], object]) -> None:
        self._actor, self._look, self._tell = actor, look, tell
        self._timers: dict[str, Callback] = {}
        self.start, self.live_source = run.start, reader(run.start.agent).live_source(run.start, run.started_at)
        self.watched: Path | None = None
        known_at = max(run.started_at, run.worked_at)
        self.ended = not lives(run.start.pid, known_at)
        self._exit = None if self.ended else ExitWatch(actor, run.start.pid, known_at, self._end)

    def await_hooks(self, run: AgentProcess) -> None:
        """Starts or cancels the timers that conclude, when no hook comes, that a turn has ended or hooks are off."""
        silent = not run.hooked and not run.unhooked and not run.start.headless and bool(run.session and run.reports)
        waits = {
            "settled": (run.settling, SETTLE_SECONDS, "it stayed idle", ""),
            "unhooked": (silent, HOOK_SILENCE_SECONDS, "no hook came", reader(run.start.agent).NO_HOOKS),
        }
        for kind in ("settled", "unhooked"):
            needed, seconds, source, text = waits[kind]
            if needed and kind not in self._timers:
                signal = Signal(kind, time.time(), source, text=text)
                self._timers[kind] = self._actor.after(seconds, partial(self._time_out, signal))
            elif not needed and kind in self._timers:
                self._timers.pop(kind)()

    def close(self) -> None:
        for cancel in self._timers.values():
            cancel()
        if self._exit:
            self._exit.close()

    def _time_out(self, signal: Signal) -> None:
        del self._timers[signal.kind]
        self._tell(signal)

    def _end(self) -> None:
        self.ended = True
        self._look()


class AgentWatches:
    def __init__(
        self, actor: Actor, watcher: Watcher, look: Callable[[str], object], tell: Callable[[str, Signal], object]
    ) -> None:
        self._actor, self._watcher, self._look, self._tell = actor, watcher, look, tell
        self.panes: dict[str, AgentWatch] = {}
        self._watches: dict[Path, Callback] = {}

    def update(self, pane: str, run: AgentProcess | None) -> AgentWatch | None:
        if pane in self.panes and (not run or run.start != self.panes[pane].start):
            self.panes.pop(pane).close()
            self._watch_files()
        if not run:
            return None
        if pane not in self.panes:
            self.panes[pane] = AgentWatch(self._actor, run, partial(self._look, pane), partial(self._tell, pane))
        watch = self.panes[pane]
        watch.await_hooks(run)
        if watch.watched is not watch.live_source.file or watch.ended:
            watch.watched = watch.live_source.file
            self._watch_files()
            self._look(pane)  # for what happened before the watch began
        return watch

    def _watch_files(self) -> None:
        folders = {watch.watched.parent for watch in self.panes.values() if watch.watched}
        for folder in self._watches.keys() - folders:
            self._watches.pop(folder)()
        for folder in folders - self._watches.keys():
            self._watches[folder] = self._watcher.watch(folder, partial(self._changed, folder))

    def _changed(self, folder: Path, paths: set[Path]) -> None:
        everything = folder in paths
        for pane, watch in self.panes.items():
            if everything or watch.watched in paths:
                self._look(pane)
