"""Holds every pane's model, feeds signals to the state machine, and publishes what changes."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

from talkak.actors.agents.signals import Signal
from talkak.actors.hook_tailer.control.conversations import Conversations
from talkak.actors.hook_tailer.state.attention import attention
from talkak.actors.hook_tailer.state.model import AgentProcess, PaneModel, ResumableConversation
from talkak.actors.hook_tailer.state.transitions import step
from talkak.actors.hook_tailer.store import HookStore
from talkak.actors.runtime.actor import Actor
from talkak.proto.messages.cards import Card
from talkak.proto.messages.status import Cause, Explanation, PaneState, PaneStatus


class PaneStates:
    def __init__(self, actor: Actor, store: HookStore, announce: Callable[[PaneStatus], object]) -> None:
        self._actor, self._store, self._announce = actor, store, announce
        self.panes = store.panes()
        self.questions: dict[str, Card] = {}  # for each pane whose newest card is a question
        self._published = {pane: (self.status(pane), model.announcements) for pane, model in self.panes.items()}
        self._unpublished: set[str] = set()
        self._unsaved: set[str] = set()
        self._changed = asyncio.Event()
        self.conversations = Conversations(actor)
        for model in self.panes.values():
            if model.last and not self.conversations.find(model.last.session):
                self._keep_conversation(model)

    def run(self, pane: str) -> AgentProcess | None:
        return model.run if (model := self.panes.get(pane)) else None

    def enter(self, pane: str, project: str) -> None:
        model = self.panes.get(pane) or PaneModel(project, time.time())
        if pane not in self.panes or model.project != project:
            self._put(pane, replace(model, project=project))

    def apply(self, pane: str, signal: Signal) -> None:
        if (before := self.panes.get(pane)) and (after := step(before, signal)) is not before:
            self._put(pane, after)
            if after.last != before.last:
                self._keep_conversation(after)

    def offer(self, pane: str, conversation: ResumableConversation) -> None:
        """Make this conversation the one that the pane resumes."""
        self._put(pane, replace(self.panes[pane], last=conversation, lost=True))
        self.publish()

    def set_questions(self, questions: dict[str, Card]) -> None:
        self._unpublished |= (self.questions.keys() | questions.keys()) & self.panes.keys()
        self.questions = questions
        self.publish()

    def drop(self, pane: str) -> None:
        del self.panes[pane]
        self._published.pop(pane, None)
        self._unpublished.discard(pane)
        self._unsaved.add(pane)

    def forget(self, sessions: set[str]) -> None:
        for pane, model in self.panes.items():
            if model.last and model.last.session in sessions:
                self._put(pane, replace(model, last=None, lost=False))

    def publish(self) -> None:
        panes, self._unpublished = self._unpublished, set()
        for pane in panes:
            status, announcements = self.status(pane), self.panes[pane].announcements
            told, announced = self._published.get(pane, (None, 0))
            self._published[pane] = status, announcements
            if status != told:
                self._actor.publish(PaneState(**vars(status)))
            if announcements > announced:
                self._announce(status)
        self._changed.set()
        self._changed.clear()

    @property
    def unsaved(self) -> bool:
        return bool(self._unsaved)

    def save(self) -> None:
        for pane in self._unsaved:
            self._store.save_pane(pane, self.panes.get(pane))
        self._unsaved.clear()

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """False if the time ran out first."""
        try:
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()
        except TimeoutError:
            return False
        return True

    def status(self, pane: str) -> PaneStatus:
        model = self.panes[pane]
        run = None if model.ended else model.run
        return PaneStatus(
            pane=pane,
            project=model.project,
            state=model.state,
            since=model.since,
            agent=run.start.agent if run else None,
            session=run.session if run else None,
            transcript=run.transcript if run else None,
            detail=model.detail,
            unseen=model.unseen,
            unhooked=run.unhooked if run else "",
            background=run.background if run and model.state == "done" else 0,
            resumable=model.lost and not run,
            attention=attention(model, self.questions.get(pane)),
        )

    def explanation(self, pane: str) -> Explanation:
        model = self.panes[pane]
        history = [Cause(at=at, signal=signal, state=state) for at, signal, state in model.history]
        pid = model.run.start.pid if model.run else None
        return Explanation(**vars(self.status(pane)), signal=model.signal, pid=pid, history=history)

    def _keep_conversation(self, model: PaneModel) -> None:
        if model.last:
            own = model.run if model.run and model.run.start == model.last.start else None
            self.conversations.keep(model.last, model.project, max(own.started_at, own.worked_at) if own else 0)

    def _put(self, pane: str, model: PaneModel) -> None:
        self.panes[pane] = model
        self._unpublished.add(pane)
        self._unsaved.add(pane)
