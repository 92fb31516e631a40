"""Notices when an item was answered in its pane, and lets one dialog at a time onto a pane that is answered by keys.

An agent tells no hook that the user said yes. So this module reads the pane's state, its activity and its screen.
"""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from functools import partial

from talkak.actors.agents.dialogs import LastingDialogs
from talkak.actors.agents.manifest import vendor
from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.hooks.call import NO_REPLY
from talkak.actors.gatekeeper.inbox.open_items import OpenItem, OpenItems
from talkak.actors.gatekeeper.inbox.outcomes import ends_turn_of, has_agent, is_end_of, outcome_in_pane
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import NotFound, TalkakError
from talkak.proto.messages.activity import Activity, ActivityList, ActivitySeen
from talkak.proto.messages.inbox import Item
from talkak.proto.messages.status import PaneState, PaneStatus, StatusList
from talkak.proto.messages.terminal import TerminalRead
from talkak.proto.messages.workspace import WorkspaceChanged

APPEAR_SECONDS = 10  # how long a dialog may take to be drawn, or a hook to call again after a restart
RECHECK_SECONDS = 0.2  # between two dialogs, a pane is free for a moment
# A new dialog is looked for this often: one that is answered before it was seen leaves its item until it is overdue.
FIRST_LOOK_SECONDS = 0.02
EVIDENCE_SECONDS = 1  # the wait for the signals that tell a yes in the pane from a no
SLOW_SECONDS, CALL_SECONDS = 1, 2


class PaneAnswerWatch:
    def __init__(self, actor: Actor, inbox: OpenItems) -> None:
        self._actor, self._inbox = actor, inbox
        self._wakes: dict[str, asyncio.Event] = {}
        actor.follow(PaneState, self._state_changed, self.wake_all)
        actor.follow(ActivitySeen, lambda event: self.wake(event.pane))
        actor.follow(WorkspaceChanged, lambda _: self.wake_all())  # a pane that is closed has no last state

    def wake_all(self) -> None:
        for item in self._inbox.items():
            self.wake(item.pane)

    def wake(self, pane: str) -> None:
        if pane in self._wakes:
            self._wakes[pane].set()
        elif self._inbox.of_pane(pane):
            self._wakes[pane] = asyncio.Event()
            self._actor.run(partial(self._watch, pane))

    def hook_left(self, entry: OpenItem, deadline: float) -> None:
        if self._inbox.find(entry.item.id) is not entry or not (entry.hook and entry.hook.left):
            return
        if time.time() >= deadline:
            self._inbox.settle(entry, "expired", "talkak")
        else:
            self._drop(entry)
        self.wake(entry.item.pane)

    async def look(self, pane: str) -> None:
        """Drop what no longer waits. The caller holds the pane's lock."""
        if over := await self._over(self._inbox.of_pane(pane)):
            await asyncio.sleep(RECHECK_SECONDS)
            for entry in await self._over(over):
                if self._inbox.find(entry.item.id):
                    self._drop(entry)
        typed = [entry for entry in self._inbox.of_pane(pane) if entry.channel == "keys"]
        if typed and all(entry.item.held for entry in typed):
            first = typed[0]
            hook, first.hook, first.since = first.hook, None, time.time()
            first.item = first.item.model_copy(update={"held": False})
            if hook:
                hook.send(NO_REPLY)
            self._inbox.put(first)

    def _state_changed(self, status: PaneStatus) -> None:
        for entry in self._inbox.of_pane(status.pane):
            if entry.channel == "hook":
                entry.dialog_seen |= status.state == "blocked"
            elif status.since > entry.since:
                entry.was_blocked |= status.state == "blocked"
        self.wake(status.pane)

    async def _watch(self, pane: str) -> None:
        try:
            while self._inbox.of_pane(pane):
                self._wakes[pane].clear()
                async with self._inbox.locks[pane]:
                    await self.look(pane)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._wakes[pane].wait(), _pause(self._inbox.of_pane(pane)))
        finally:
            del self._wakes[pane]

    async def _over(self, entries: Sequence[OpenItem]) -> list[OpenItem]:
        unheld = [entry for entry in entries if not entry.item.held]
        over = [e for e in entries if e.channel == "hook" and not e.hook and _overdue(e)]
        # With another actor away nothing is known, and everything goes on waiting.
        with contextlib.suppress(TalkakError):
            if unheld:
                status, activities = await self._evidence(unheld[0].item)
                over += [e for e in unheld if e not in over and await self._is_over(e, status, activities)]
        return over

    async def _is_over(self, entry: OpenItem, status: PaneStatus | None, activities: Sequence[Activity]) -> bool:
        item = entry.item
        if status is None or not has_agent(status):
            return entry.dialog_seen or _overdue(entry)
        if status.state == "shell":
            return False  # suspended
        later = [one for one in activities if one.at > item.at and one.session == item.session]
        if entry.channel == "prompt":
            entry.dialog_seen = True
            return any(one.kind in ("prompt", "session_ended") for one in later)
        if any(is_end_of(item, one) or ends_turn_of(item, one) for one in later):
            return True
        if entry.channel == "hook":
            shown = status.state == "blocked"
        else:
            try:
                screen = await self._actor.call(TerminalRead(pane=item.pane), seconds=CALL_SECONDS)
            except NotFound:
                return True
            dialogs = vendor(item.agent).dialogs
            shown = dialogs is not None and dialogs.is_open(item, screen.text)
            if shown and isinstance(dialogs, LastingDialogs) and dialogs.is_about(item, screen.text):
                self._offer_always(entry, mask(dialogs.lasting_choice(screen.text)[1]))
            if not shown and not self._holds(item.pane) and (status.state == "blocked" or entry.was_blocked):
                # The dialog may be put off while the user types, or be one that we cannot read: the state knows.
                return status.state != "blocked"
        entry.dialog_seen |= shown
        return not shown and (entry.dialog_seen or _overdue(entry))

    def _offer_always(self, entry: OpenItem, words: str) -> None:
        if words and not entry.item.always and not entry.item.risks and self._inbox.find(entry.item.id):
            entry.item = entry.item.model_copy(update={"always": words})
            self._inbox.put(entry)

    def _holds(self, pane: str) -> bool:
        return any(entry.item.held for entry in self._inbox.of_pane(pane))

    async def _evidence(self, item: Item) -> tuple[PaneStatus | None, list[Activity]]:
        # Activity first: that request makes hook_tailer read its spool.
        found = await self._actor.call(ActivityList(pane=item.pane, since=item.at), seconds=CALL_SECONDS)
        statuses = (await self._actor.call(StatusList(), seconds=CALL_SECONDS)).statuses
        return next((status for status in statuses if status.pane == item.pane), None), found.activities

    def _drop(self, entry: OpenItem) -> None:
        async def settle() -> None:
            try:
                outcome = outcome_in_pane(entry, *await self._evidence(entry.item))
            except TalkakError:
                outcome = "withdrawn"
            self._inbox.settle(entry, outcome, "talkak" if outcome == "withdrawn" else "pane")

        self._inbox.hide(entry)
        self._actor.after(EVIDENCE_SECONDS, settle)


def _overdue(entry: OpenItem) -> bool:
    return time.time() - entry.since > APPEAR_SECONDS


def _pause(entries: Sequence[OpenItem]) -> float | None:
    """The time until the next look at a pane; None if events alone will do."""
    unsure = [e for e in entries if not (e.dialog_seen or e.item.held) or (e.channel == "hook" and not e.hook)]
    if any(time.time() - entry.since < SLOW_SECONDS for entry in unsure):
        return FIRST_LOOK_SECONDS
    if not entries or not all(map(_overdue, unsure)):
        return RECHECK_SECONDS
    # A held item keeps the pane `blocked`, so no event tells that the dialog beside it has closed.
    mixed = len({entry.item.held for entry in entries if entry.channel != "prompt"}) > 1
    return SLOW_SECONDS if mixed or unsure else None
