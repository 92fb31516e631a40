"""Hooks that come before a tool: ordinary commands pass, and what needs the user becomes an item."""

import asyncio
import logging
import time
from collections.abc import Sequence

from talkak.actors.agents.asking import Ask, Channel, command_ask, tool_ask
from talkak.actors.agents.hook_events import HookReply
from talkak.actors.agents.manifest import vendor
from talkak.actors.gatekeeper.hooks.call import DIALOG_SECONDS, NO_REPLY, QUEUE, HookInvocation, stop_risky
from talkak.actors.gatekeeper.hooks.listener import WaitingHook
from talkak.actors.gatekeeper.hooks.missed import DROPPED, MISSED
from talkak.actors.gatekeeper.inbox.items import make_item
from talkak.actors.gatekeeper.inbox.open_items import OpenItem, OpenItems, decision_reply
from talkak.actors.gatekeeper.inbox.pane_answers import PaneAnswerWatch
from talkak.actors.gatekeeper.inbox.store import InboxStore
from talkak.actors.gatekeeper.risk.lookup import LookNeeded
from talkak.actors.gatekeeper.risk.project_policies import ProjectPolicies
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import TalkakError
from talkak.proto.messages.checkpoints import CheckpointCompare, Period

SAME_REQUEST_SECONDS, CHECKPOINT_SECONDS = 10, 5
log = logging.getLogger(__name__)


class Admission:
    def __init__(
        self,
        actor: Actor,
        projects: ProjectPolicies,
        inbox: OpenItems,
        store: InboxStore,
        pane_answers: PaneAnswerWatch,
    ) -> None:
        self._actor, self._projects, self._inbox = actor, projects, inbox
        self._store, self._pane_answers = store, pane_answers
        self._stopped: dict[str, HookInvocation] = {}  # by pane, the last command that was held
        self._reading_missed = asyncio.Lock()
        self.dropped_some = False  # True if requests that came while the gatekeeper was down were lost

    async def take(self, hook: WaitingHook) -> None:
        call = hook.call
        policy = self._projects.policy(call)
        try:
            risks, looked = call.risks(policy, at_once=True), False
        except LookNeeded:
            hook.send(QUEUE)
            # A hook that began to wait while Talkak was down must find its item, whatever the disk says now.
            await self.read_missed()
            policy = policy._replace(checkpoints=await self._has_checkpoint(call.cwd))
            risks, looked = await asyncio.to_thread(call.risks, policy), True
        # The disk may have changed since a hook that calls again was held, and refused.
        decided = looked and self._inbox.is_over(call.id)
        if not risks and not call.asks_user and not decided and not self._inbox.find(call.id):
            return hook.send(NO_REPLY)
        if self._inbox.is_over(call.id):
            return hook.send(call.say(decision_reply(call, self._store.decision(call.id))))
        line, deadline = call.hold(DIALOG_SECONDS), call.at + DIALOG_SECONDS
        if call.guards_command:
            line, deadline = stop_risky(call, risks, policy), call.at + policy.wait_seconds
            if line.startswith(b"say"):  # the agent asks by itself, and that request becomes the item
                return hook.send(line)
        if (ask := _ask_of(call)) is None:
            return hook.send(line)
        if ask.channel == "keys" and self._was_just_allowed(call):
            return hook.send(call.say(HookReply("allow")))
        others = [other for other in self._inbox.of_pane(call.pane) if other.channel == "keys"]
        # Two dialogs would queue on the screen, and a key meant for the first could land on the second.
        waits = ask.channel == "hook" or (ask.channel == "keys" and bool(others))
        entry = self._admit(call, ask, risks, held=waits and not call.event.dialog_while_waiting)
        if ask.channel == "hook" and entry.item.held:
            self._stopped[call.pane] = call
        if waits:
            entry.hook, hook.on_leave = hook, lambda: self._pane_answers.hook_left(entry, deadline)
        return hook.send((line if ask.channel == "hook" else QUEUE) if waits else NO_REPLY)

    def note(self, call: HookInvocation, risks: Sequence[str] = ()) -> None:
        """Take in a request whose hook has already ended."""
        if not self._inbox.is_over(call.id) and (ask := _ask_of(call)):
            held = ask.channel == "hook" and not call.event.dialog_while_waiting
            self._admit(call, ask, [*risks] if ask.syntax == "shell" else [], held)

    async def read_missed(self) -> None:
        """Take in the requests that hooks left while the gatekeeper was down."""
        folder = self._actor.store / MISSED
        if (folder / DROPPED).exists():
            self.dropped_some = True
            (folder / DROPPED).unlink()
        async with self._reading_missed:
            for path in list(folder.glob("i????????")):
                try:
                    call = HookInvocation.decode(path.read_bytes())
                    policy = self._projects.policy(call)._replace(checkpoints=False)
                    try:
                        self.note(call, call.risks(policy, at_once=True))
                    except LookNeeded:
                        self.note(call, await asyncio.to_thread(call.risks, policy))
                except (ValueError, LookupError, FileNotFoundError):
                    log.warning("Skipped the unreadable request %s", path.name)
                path.unlink(missing_ok=True)

    async def _has_checkpoint(self, folder: str) -> bool:
        """True once the files around the folder are kept as they are now."""
        request = CheckpointCompare(folder=folder, periods=[Period(since=time.time())])
        try:
            return not (await self._actor.call(request, seconds=CHECKPOINT_SECONDS)).comparisons[0].unknown
        except TalkakError:
            return False

    def _admit(self, call: HookInvocation, ask: Ask, risks: list[str], held: bool) -> OpenItem:
        entry = self._inbox.find(call.id)
        if entry is None:
            entry = OpenItem(make_item(call, ask, self._projects.of(call), risks, held), ask.channel)
            self._inbox.put(entry)
        entry.remake = lambda: make_item(call, _ask_of(call) or ask, entry.item.project, risks, entry.item.held)
        self._pane_answers.wake(call.pane)
        return entry

    def _was_just_allowed(self, call: HookInvocation) -> bool:
        """True if the agent asks about the very command that the user has just allowed. One yes covers both."""
        held = self._stopped.pop(call.pane, None)
        if not held or not (decision := self._store.decision(held.id)):
            return False
        if decision.outcome != "allowed" or time.time() - decision.at > SAME_REQUEST_SECONDS:
            return False
        first, second = held.event, call.event
        return (first.command, first.session, first.cwd) == (second.command, second.session, second.cwd)


def _ask_of(call: HookInvocation) -> Ask | None:
    event = call.event
    if requests := vendor(call.agent).requests:
        try:
            return requests.ask_of(event, call.tool_folder)
        except (ValueError, LookupError, TypeError, AttributeError):
            if not event.tool or event.arguments is None:
                raise
    elif event.kind == "turn_end":
        return None
    # A request that the vendor's code has no form for is shown as it came.
    channel: Channel = "hook" if call.guards_command or event.dialog_while_waiting else "keys"
    return command_ask(channel, event) if event.command else tool_ask(channel, event.tool, event.arguments)
