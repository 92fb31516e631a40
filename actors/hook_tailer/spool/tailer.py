"""One pass over the sources: the spool first, then each agent's own files, then whether it lives."""

import asyncio
import time
from dataclasses import replace

from talkak.actors.agents.signals import Signal, Start
from talkak.actors.agents.spool import spool_folder
from talkak.actors.common.masking import mask, mask_command
from talkak.actors.hook_tailer.spool import activity_log
from talkak.actors.hook_tailer.spool.reader import Spool, Spooled, SpooledHook
from talkak.actors.hook_tailer.state.agent_watch import AgentWatches
from talkak.actors.hook_tailer.state.model import ResumableConversation
from talkak.actors.hook_tailer.state.pane_states import PaneStates
from talkak.actors.hook_tailer.state.processes import vendor_home
from talkak.actors.hook_tailer.store import HookStore
from talkak.actors.hook_tailer.tool_folders import ToolFolders
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.process_exits import lives
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.watcher import Watcher
from talkak.proto.bus.socket import Callback
from talkak.proto.message import Event
from talkak.proto.messages.status import ToolFolder, ToolFolderGet

BATCH, MAX_HEADLESS_STARTS = 200, 500
RECENT_SECONDS = 3  # the states that older signals passed through are not published


class Tailer:
    def __init__(self, actor: Actor, store: HookStore, states: PaneStates) -> None:
        self._actor, self._store, self._states = actor, store, states
        self.spool = Spool(spool_folder(actor.home))
        self.spool.waiting()
        self.on_signal: list[Callback] = []
        self.touched: set[str] = set()  # the panes of the pass that has just ended
        self._due = set(states.panes)
        self._told: list[tuple[str, Signal]] = []
        self._headless_starts: dict[int, Start] = {}  # by process, until a hook names the conversation
        self._tool_folders = ToolFolders()
        actor.serve(ToolFolderGet, self._tool_folder)
        self._sync_task = SyncTask(actor, "reading hooks", self._pass)
        watcher = Watcher(actor)
        self.watches = AgentWatches(actor, watcher, self.look, self.tell)
        watcher.watch(self.spool.folder, self._sync_task.wake)
        self._sync_task.wake()

    def look(self, *panes: str) -> None:
        self._due.update(panes)
        self._sync_task.wake()

    def tell(self, pane: str, signal: Signal) -> None:
        """Apply a signal of Talkak's own, after every hook that came before it."""
        self._told.append((pane, signal))
        self.look(pane)

    async def catch_up(self) -> None:
        await self._sync_task.finish()

    async def _tool_folder(self, request: ToolFolderGet) -> ToolFolder:
        await self.catch_up()
        return self._tool_folders.find(request)

    async def _pass(self) -> None:
        waiting = self.spool.waiting()
        for first in range(0, len(waiting), BATCH):
            if first:
                await asyncio.sleep(0)
            self._consume(waiting[first : first + BATCH])
        self.spool.reset_tally(waiting)
        if self._due or self._states.unsaved:
            self.touched, told, self._due, self._told = self._due, self._told, set(), []
            heard = [(pane, start, signal) for pane in self.touched for start, signal in self._hear(pane)]
            for pane, signal in told:
                self._apply(pane, signal)
                if signal.kind == "session" and (run := self._states.run(pane)):
                    heard.append((pane, run.start, replace(signal, cwd=run.cwd)))
            for pane in self.touched:
                self.watches.update(pane, self._states.run(pane))
            self._states.publish()
            for callback in self.on_signal:
                callback()
            if heard or self._states.unsaved:
                self._commit(heard, None)

    def _consume(self, files: list[Spooled]) -> None:
        done, heard = [], []
        for file in files:
            try:
                hook = None if self._store.was_consumed(file) else self.spool.read(file)
            except BlockingIOError:
                continue
            done.append(file)
            if hook:
                heard += [(hook.pane, hook.start, self._take(hook, signal)) for signal in hook.signals]
        if done:
            self._commit(heard, done)
            for file in done:
                self.spool.remove(file)

    def _take(self, hook: SpooledHook, signal: Signal) -> Signal:
        signal = _masked(signal)
        self._tool_folders.hear(hook.pane, signal)
        if hook.pane not in self._states.panes:
            self._states.enter(hook.pane, hook.project)
        if hook.start.headless:
            self._remember_headless(hook, signal)
        run = self._states.panes[hook.pane].run
        own = bool(run and run.start.pid == hook.start.pid)
        # A headless run beside the pane's agent, or inside it, is recorded and no more.
        if hook.nested or (hook.start.headless and not own and run and lives(run.start.pid, run.started_at)):
            return signal
        if not own and signal.kind != "launched":
            if not lives(hook.start.pid, signal.at):
                return signal
            start = replace(hook.start, home=vendor_home(hook.start))
            self._states.apply(hook.pane, Signal("launched", signal.at, signal.source, start=start))
            self._states.apply(hook.pane, replace(signal, kind="session", resumed=True))
        elif hook.start.headless and run and signal.session and not run.session:
            # A headless agent may fire no hook for the start of its session.
            self._states.apply(hook.pane, replace(signal, kind="session"))
        self._due.add(hook.pane)
        self._apply(hook.pane, signal)
        return signal

    def _remember_headless(self, hook: SpooledHook, signal: Signal) -> None:
        """Keeps how a headless run was started, so that its conversation can be resumed from the record."""
        starts = self._headless_starts
        if signal.kind == "launched":
            starts[hook.start.pid] = hook.start
            if len(starts) > MAX_HEADLESS_STARTS:
                del starts[next(iter(starts))]
        elif signal.session and (start := starts.pop(hook.start.pid, None)):
            self._states.conversations.keep(
                ResumableConversation(start, signal.session, signal.cwd), hook.project, signal.at
            )

    def _apply(self, pane: str, signal: Signal) -> None:
        self._states.apply(pane, signal)
        if signal.hooked and time.time() - signal.at < RECENT_SECONDS:
            self._states.publish()

    def _hear(self, pane: str) -> list[tuple[Start, Signal]]:
        """Apply what the agent's own files say."""
        if not (run := self._states.run(pane)) or not (watch := self.watches.update(pane, run)):
            return []
        said = [] if run.start.headless else watch.live_source.read(run.transcript, run.subagents)
        signals = [_masked(replace(s, session=s.session or run.session, cwd=s.cwd or run.cwd)) for s in said]
        for signal in signals:
            self._apply(pane, signal)
        if watch.ended:
            self._apply(pane, Signal("gone", time.time(), f"process {run.start.pid} ended"))
        return [(run.start, signal) for signal in signals]

    def _commit(self, heard: list[tuple[str, Start, Signal]], files: list[Spooled] | None) -> None:
        events: list[Event] = []
        with self._store.transaction():
            for pane, start, signal in heard:
                try:
                    events += activity_log.record(self._store, pane, self._states.panes[pane].project, start, signal)
                except ValueError:
                    self.spool.skipped["malformed"] += 1
            self._states.save()
            if files:
                self._store.mark_consumed(files)
        for event in events:
            self._actor.publish(event)


def _masked(signal: Signal) -> Signal:
    masked = mask_command if signal.kind in ("tool_started", "asked", "tool_ended") else mask
    return replace(signal, text=masked(signal.text)) if signal.text else signal
