"""Undo and redo: chooses the changes, and writes all of their files or none."""

import asyncio
import os
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from talkak.actors.checkpoints.content.change_times import TICK_SECONDS
from talkak.actors.checkpoints.content.entries import Difference
from talkak.actors.checkpoints.content.timeline import Change, by_file, shown
from talkak.actors.checkpoints.content.trees import Trees
from talkak.actors.checkpoints.turns.listing import TurnListing, has_effect, numbered, path_in
from talkak.actors.checkpoints.turns.reach import Reach
from talkak.actors.checkpoints.turns.store import StoredTurn, TurnStore
from talkak.actors.checkpoints.undo.journal import Journal, Undo
from talkak.actors.checkpoints.undo.notes import leave_note
from talkak.actors.checkpoints.undo.planning import Plan, plan
from talkak.actors.checkpoints.undo.writing import write
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.failures import explain
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.message import Done
from talkak.proto.messages import checkpoints as m
from talkak.proto.messages.status import StatusList

MAX_NAMED, MAX_LISTED = 10, 50_000
_NO_PANE = ""
_AT_WORK = ("thinking", "tool", "blocked")
_UNSURE = "Talkak cannot tell whether this pane changed it, or someone else did"

ToTakeBack = Mapping[str, Mapping[str, Sequence[Difference]]]  # by root and path, oldest first


class UndoRequests:
    def __init__(self, actor: Actor, trees: Trees, turns: TurnStore, listing: TurnListing) -> None:
        self._actor, self._trees, self._turns, self._listing = actor, trees, turns, listing
        self._journal, self._one_at_a_time = Journal(turns.database), asyncio.Lock()
        self._recovery = SyncTask(actor, "taking back an undo that was cut short", self._recover)
        self._recovery.wake()

    async def undo(self, request: m.TurnUndo) -> m.Restored:
        if request.to is not None and request.turn is not None:
            raise Invalid("Name the turn to go back to, or the one turn to undo, and not both.")
        await self._recovery.finish()
        async with self._one_at_a_time:
            chosen = self._choose(request, await self._resting_turns(request.pane))
            wanted: dict[str, dict[str, list[Difference]]] = {}
            for change in sorted((one for _, changes in chosen for one in changes), key=lambda one: one.id):
                wanted.setdefault(change.root, {}).setdefault(change.path, []).append(Difference(*change[1:4]))
            changes, last = [one for _, own in chosen for one in own], chosen[-1][0]
            unsure = {
                one.file for turn, _ in chosen for one in self._listing.unsure(turn) if _is_meant(request, turn, one)
            }
            plans = await self._carry_out(last, wanted, changes, None)
            return self._report(last, [turn for turn, _ in chosen], plans, unsure - {one.file for one in changes})

    async def redo(self, request: m.TurnRedo) -> m.Restored:
        await self._recovery.finish()
        async with self._one_at_a_time:
            turns = await self._resting_turns(request.pane)
            if not turns or not (undo := self._journal.last(request.pane)):
                raise NotFound(f"Pane {request.pane} has no undo to take back.")
            wanted = {root: {one.path: [one] for one in steps} for root, steps in self._journal.steps(undo).items()}
            changes = self._trees.timeline.select("id IN (SELECT value FROM json_each(?))", [undo.covers])
            redone = [turn for turn in turns if turn.id in {change.turn for change in changes}]
            last = (redone or turns)[-1]
            return self._report(last, redone, await self._carry_out(last, wanted, changes, undo), (), redo=True)

    def note_own_writes(self, request: m.OwnWrites) -> Done:
        period, reach = (request.since - TICK_SECONDS, request.until), Reach(paths=tuple(request.paths))
        self._turns.add_tool(None, _NO_PANE, "", "", *period, reach)
        return Done()

    async def _resting_turns(self, pane: str) -> list[StoredTurn]:
        turns = await self._listing.of_pane(pane)
        if any(s.pane == pane and s.state in _AT_WORK for s in (await self._actor.call(StatusList())).statuses):
            raise Refused(f"The agent in pane {pane} is at work. Wait for its turn to end, or interrupt it.")
        return turns

    def _choose(self, request: m.TurnUndo, turns: list[StoredTurn]) -> list[tuple[StoredTurn, list[Change]]]:
        """The turns to take back, oldest first, each with its changes that are not undone yet."""
        pane, chosen = request.pane, []
        if request.turn is not None:
            turns = [numbered(turns, pane, request.turn)]
        elif request.to is not None:
            if turns and request.to != turns[0].number - 1:
                numbered(turns, pane, request.to or 1)
            turns = [turn for turn in turns if turn.number > request.to]
        for turn in reversed(turns):
            if reason := self._listing.why_no_checkpoint(turn):
                raise Refused(f"Turn {turn.number} cannot be undone. {reason} Nothing was changed.")
            changes = [one for one in self._listing.changes(turn) if not one.undo and _is_meant(request, turn, one)]
            if changes := [one for own in by_file(changes).values() if has_effect(own) for one in own]:
                chosen.append((turn, changes))
                if request.to is None:
                    break
        if not chosen:
            what = f"no change to {request.file}" if request.file else "no change"
            raise NotFound(f"There is {what} left to undo there. See `talkak turns {pane}`.")
        return chosen[::-1]

    async def _carry_out(
        self, turn: StoredTurn, wanted: ToTakeBack, changes: list[Change], redoes: Undo | None
    ) -> list[Plan]:
        trees = [await self._trees.granted(root) for root in wanted]
        if gone := [root for root, tree in zip(wanted, trees, strict=True) if tree.root != root]:
            raise Refused(f"{gone[0]} is no longer granted as it was. Nothing was changed.")
        await asyncio.gather(*(tree.settle() for tree in trees))
        async with AsyncExitStack() as stack:
            for store in {tree.store for tree in trees}:
                await stack.enter_async_context(store.in_use())
            plans = [await plan(tree, wanted[tree.root]) for tree in trees]
            if overlaps := sorted({_name(turn, one, path) for one in plans for path in one.overlaps}):
                more = f" and {len(overlaps) - MAX_NAMED} more" if len(overlaps) > MAX_NAMED else ""
                remedy = (
                    "Take those edits out first" if redoes else "Undo later turns first, or the other files one by one"
                )
                names = ", ".join(overlaps[:MAX_NAMED]) + more
                raise Refused(f"Nothing was changed: later edits overlap in {names}. {remedy}.")
            left = {f"{one.tree.root}/{path}" for one in plans for path in one.left}
            covers = {change.id: change.file in left and not redoes for change in changes}
            steps = {one.tree.root: one.steps for one in plans}
            undo = self._journal.begin(turn.pane, turn.project, steps, covers, redoes and redoes.id)
            await self._write(undo, plans)
        return plans

    async def _write(self, undo: Undo, plans: list[Plan]) -> None:
        # As a tool of no turn, so that no agent whose command runs meanwhile is taken for the author.
        files = tuple(f"{one.tree.root}/{step.path}" for one in plans for step in one.steps)
        self._turns.add_tool(None, _NO_PANE, "", "", undo.at - TICK_SECONDS, None, Reach(paths=files))
        try:
            for one in plans:
                await self._write_tree(one.tree.root, undo, one.steps, strict=True)
        except Exception as error:
            await self._take_back(undo)
            raise Refused(f"Nothing was changed: {explain(error, self._actor.name)}") from None
        finally:
            self._turns.end_running(_NO_PANE, time.time(), ran=True)
        self._journal.finish(undo)

    async def _write_tree(self, root: str, undo: Undo, steps: Sequence[Difference], *, strict: bool) -> None:
        timeline = self._trees.timeline
        private = {one.path: bits for one in steps if not one.old and (bits := timeline.permissions(root, one.path))}
        state = timeline.state(root)
        await write(self._trees.store(state.project if state else undo.project), root, steps, private, strict=strict)

    async def _take_back(self, undo: Undo) -> None:
        for root, steps in self._journal.steps(undo).items():
            if Path(root).is_dir():
                await self._write_tree(root, undo, [Difference(s.path, s.new, s.old) for s in steps], strict=False)
        self._journal.discard(undo)

    async def _recover(self) -> None:
        async with self._one_at_a_time:
            for undo in self._journal.unfinished():
                async with self._trees.store(undo.project).in_use():
                    await self._take_back(undo)
                self._turns.end_running(_NO_PANE, time.time(), ran=True)

    def _report(
        self, last: StoredTurn, turns: list[StoredTurn], plans: list[Plan], unsure: Collection[str], redo: bool = False
    ) -> m.Restored:
        files = [m.TurnFile(path=_name(last, one, s.path), status=s.status) for one in plans for s in one.steps]
        left = {_name(last, one, path): reason for one in plans for path, reason in one.left.items()}
        left |= {shown(path_in(last, file)): _UNSURE for file in unsure}
        restored = m.Restored(
            turns=[turn.number for turn in turns],
            files=sorted(files, key=lambda file: file.path)[:MAX_LISTED],
            left=[m.LeftFile(path=path, reason=reason) for path, reason in sorted(left.items())[:MAX_LISTED]],
        )
        leave_note(self._actor.store, last.pane, restored, redo=redo)
        self._actor.publish(m.TurnsChanged(pane=last.pane))
        return restored


def _is_meant(request: m.TurnUndo, turn: StoredTurn, change: Change) -> bool:
    if request.file is None:
        return True
    named = Path(os.path.normpath(Path(turn.root, request.file.replace("\0", ""))))
    return Path(shown(change.file)).is_relative_to(Path(os.path.realpath(named.parent), named.name))


def _name(turn: StoredTurn, made: Plan, path: str) -> str:
    return shown(path_in(turn, f"{made.tree.root}/{path}"))
