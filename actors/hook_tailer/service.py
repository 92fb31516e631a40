"""Keeps the panes' states in step with the other actors, and answers requests about it."""

import time

from talkak.actors.agents.signals import Signal
from talkak.actors.common.remasking import remask_models
from talkak.actors.hook_tailer.control.notify import Notifier
from talkak.actors.hook_tailer.control.resume import Resumer
from talkak.actors.hook_tailer.control.send import Sender
from talkak.actors.hook_tailer.spool.tailer import Tailer
from talkak.actors.hook_tailer.state.pane_states import PaneStates
from talkak.actors.hook_tailer.state.questions import follow_questions
from talkak.actors.hook_tailer.state.screen_watch import ScreenWatch
from talkak.actors.hook_tailer.store import HookStore, without_erased
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.actors.runtime.hook_files import remove_hook_files
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto.message import Done
from talkak.proto.messages import activity, status
from talkak.proto.messages.actor import Backlog, CatchUp, Finding
from talkak.proto.messages.inbox import InboxList
from talkak.proto.messages.workspace import Pane, Workspace

PRUNE_SECONDS = 3600
NEW_PANE_SECONDS = 60  # a pane's first hook can come before the workspace's word of the pane


class Service:
    def __init__(self, actor: Actor) -> None:
        self._actor, self._store = actor, HookStore(actor.store, follow_erasures(actor, self._erase))
        remask_models(actor, "recent activity", self._store.database, {"panes": "facts", "activity": "body"})
        self._workspace = WorkspaceMirror(actor, self._workspace_changed)
        self._notifier = Notifier(actor, self._workspace)
        self._states = PaneStates(actor, self._store, self._notifier.announce)
        follow_questions(actor, self._states)
        self._tailer = Tailer(actor, self._store, self._states)
        self.screens = ScreenWatch(actor, self._workspace, self._states, self._tailer)
        self._sender, self._resumer = (
            Sender(actor, self._states, self.screens),
            Resumer(actor, self._states, self.screens),
        )
        self._listed: set[str] = set()

    async def statuses(self, _: status.StatusList) -> status.Statuses:
        await self._workspace.fresh()
        await self._tailer.catch_up()
        return status.Statuses(statuses=[self._states.status(pane.id) for pane in self._workspace.current.panes])

    async def explain(self, request: status.PaneExplain) -> status.Explanation:
        return self._states.explanation((await self._pane(request.pane)).id)

    async def send(self, request: status.PaneSend) -> status.PaneStatus:
        await self._sender.send(await self._pane(request.pane), request.text)
        return self._states.status((await self._pane(request.pane)).id)

    async def resume(self, request: status.PaneResume) -> status.PaneStatus:
        await self._resumer.resume((await self._pane(request.pane)).id)
        return self._states.status(request.pane)

    async def seen(self, request: status.PaneSeen) -> Done:
        for pane in request.panes:
            self._tailer.tell((await self._workspace.pane(pane)).id, Signal("seen", time.time(), "the user looked"))
        await self._tailer.catch_up()
        return Done()

    async def activities(self, request: activity.ActivityList) -> activity.Activities:
        await self._tailer.catch_up()
        return activity.Activities(activities=self._store.activities(request))

    async def sessions(self, request: activity.PaneSessionList) -> activity.PaneSessions:
        await self._tailer.catch_up()
        return activity.PaneSessions(sessions=self._store.sessions(request))

    async def catch_up(self, _: CatchUp) -> Backlog:
        await self._tailer.catch_up()
        return Backlog(unit="hooks")

    async def read_inbox(self) -> None:
        items = (await self._actor.call(InboxList())).items
        # A plain permission is held only behind another's dialog, which blocks the pane by itself.
        held = {i.pane: i.summary for i in reversed(items) if i.held and (i.risks or i.kind != "permission")}
        for pane, model in self._states.panes.items():
            if model.held or pane in held:
                self._tailer.tell(pane, Signal("held", time.time(), "the inbox", text=held.get(pane, "")))

    def prune(self) -> None:
        self._actor.after(PRUNE_SECONDS, self.prune)
        self._store.prune()

    def check(self) -> list[Finding]:
        findings = self._notifier.check()
        for pane in self._workspace.current.panes:
            if (found := self._states.status(pane.id)).unhooked:
                detail = f"{found.agent} in pane {pane.id} runs without Talkak's hooks."
                findings.append(Finding(subject="hooks", level="warning", detail=detail, remedy=found.unhooked))
        if skipped := self._tailer.spool.skipped:
            detail = "Skipped since the start: " + ", ".join(f"{count} {why}" for why, count in skipped.items())
            remedy = "None is needed: the record reads the transcripts themselves."
            findings.append(Finding(subject="hook spool", level="warning", detail=f"{detail}.", remedy=remedy))
        return findings or [Finding(subject="hooks", level="ok", detail="Every running agent has them.")]

    async def _erase(self, erased: Erased) -> None:
        await self._tailer.catch_up()
        remove_hook_files(self._tailer.spool.folder, erased.sessions)
        self._states.forget(erased.sessions)
        self._states.panes |= {pane: without_erased(model, erased) for pane, model in self._states.panes.items()}
        await self._tailer.catch_up()
        await self._store.erase(erased)

    async def _pane(self, pane_id: str) -> Pane:
        await self._workspace.pane(pane_id)
        await self._tailer.catch_up()
        return self._workspace.current.pane(pane_id)

    def _workspace_changed(self, workspace: Workspace) -> None:
        listed, before = {pane.id for pane in workspace.panes}, self._listed
        self._listed = listed
        for pane in workspace.panes:
            self._states.enter(pane.id, pane.project)
        closed = [
            pane
            for pane, model in self._states.panes.items()
            if pane not in listed and (pane in before or time.time() - model.since > NEW_PANE_SECONDS)
        ]
        for pane_id in closed:
            self._states.drop(pane_id)
        self._tailer.look(*closed, *listed - before)
        if listed - before:
            self.screens.review(*listed - before)
