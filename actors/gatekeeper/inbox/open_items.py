"""The items that wait now. An item leaves this list once, so only its first answer counts."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from talkak.actors.agents.asking import Channel
from talkak.actors.agents.hook_events import HookReply
from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.hooks.call import HookInvocation
from talkak.actors.gatekeeper.hooks.listener import WaitingHook
from talkak.actors.gatekeeper.inbox.items import shortened
from talkak.actors.gatekeeper.inbox.store import InboxStore
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import NotFound, Refused
from talkak.proto.messages.inbox import Decider, Decision, InboxChanged, Item, Outcome


@dataclass
class OpenItem:
    item: Item
    channel: Channel
    hook: WaitingHook | None = None  # the hook that waits for the answer; None after a restart, until it calls again
    since: float = field(default_factory=time.time)  # when the agent was free to draw the dialog
    dialog_seen: bool = False  # True once the dialog has been open
    was_blocked: bool = False  # True once the pane has been `blocked`
    remake: Callable[[], Item] | None = None  # makes the item from the files as they are now; lost in a restart


class OpenItems:
    def __init__(self, actor: Actor, store: InboxStore) -> None:
        self._actor, self._store = actor, store
        # A hook that only queued for its dialog has let go meanwhile.
        self._entries = {
            item.id: OpenItem(item.model_copy(update={"held": item.held and channel == "hook"}), channel)
            for item, channel in store.waiting()
        }
        self._leaving: set[str] = set()
        # Held while a pane is looked at or answered, so that no other dialog is let onto its screen meanwhile.
        self.locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def items(self) -> list[Item]:
        return sorted((shortened(entry.item) for entry in self._entries.values()), key=lambda item: item.at)

    def of_pane(self, pane: str) -> list[OpenItem]:
        return sorted((e for e in self._entries.values() if e.item.pane == pane), key=lambda entry: entry.item.at)

    def find(self, item_id: str) -> OpenItem | None:
        return self._entries.get(item_id)

    def is_over(self, item_id: str) -> bool:
        return item_id in self._leaving or self._store.decision(item_id) is not None

    def waiting(self, item_id: str) -> OpenItem:
        if entry := self.find(item_id):
            return entry
        if decision := self._store.decision(item_id):
            place = "" if decision.by == "talkak" else f" in the {decision.by}"
            raise Refused(f"Too late: {item_id} was already settled ({decision.outcome}{place}). Nothing was sent.")
        if item_id in self._leaving:
            raise Refused(f"Too late: {item_id} was already settled in the pane. Nothing was sent.")
        raise NotFound(f"There is no item {item_id[:80]!r}. See `talkak inbox`.")

    def put(self, entry: OpenItem) -> None:
        self._store.keep(entry.item, entry.channel)
        self._entries[entry.item.id] = entry
        self._announce()

    def hide(self, entry: OpenItem) -> None:
        """Take the item out of the inbox. `settle` follows once the outcome is known."""
        self._leaving.add(entry.item.id)
        del self._entries[entry.item.id]
        self._announce()

    def settle(
        self,
        entry: OpenItem,
        outcome: Outcome,
        by: Decider,
        reason: str = "",
        answers: Sequence[str] = (),
        *,
        always: bool = False,
    ) -> Decision:
        """Store the decision, and then give it to the hook if one waits."""
        item = shortened(entry.item)
        said = Decision(
            item=item, at=time.time(), outcome=outcome, by=by, reason=reason, answers=list(answers), always=always
        )
        masked = {"reason": mask(reason), "answers": [mask(answer) for answer in answers]}
        stored = self._store.decide(said.model_copy(update=masked))
        self._leaving.discard(entry.item.id)
        if self._entries.pop(entry.item.id, None):
            self._announce()
        if entry.hook:
            entry.hook.send(entry.hook.call.say(decision_reply(entry.hook.call, said)))
        return stored

    def _announce(self) -> None:
        self._actor.publish(InboxChanged(items=self.items()))


def decision_reply(call: HookInvocation, decision: Decision | None) -> HookReply | None:
    """What a hook is told. Only the user's yes lets a risky command run."""
    if decision is None or decision.by != "inbox":
        return HookReply("deny", "Not run: the user has not approved it.") if call.guards_command else None
    if decision.outcome == "allowed":
        return HookReply("allow_always" if decision.always else "allow")
    if decision.outcome == "answered":
        return HookReply("answer", answers=decision.answers)
    return HookReply("deny", refusal(decision.reason))


def refusal(reason: str) -> str:
    return f"The user refused this: {reason}" if reason.strip() else "The user refused this. Do not try it another way."
