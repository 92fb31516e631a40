"""Undo and redo: chooses the changes, and writes all of their files or none."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from talkak.actors.checkpoints.content.change_times import TICK_SECONDS
from talkak.actors.checkpoints.content.entries import Difference
from talkak.actors.checkpoints.content.scanner import folders_above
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
            for chosen in self._choices(request, await self._resting_turns(request.pane)):
                turns, changes = [turn for turn, _ in chosen], [one for _, own in chosen for one in own]
                wanted: dict[str, dict[str, list[Difference]]] = {}
                for change in sorted(changes, key=lambda one: one.id):
                    wanted.setdefault(change.root, {}).setdefault(change.path, []).append(Difference(*change[1:4]))
                moved_in = {file for turn in turns for file in self._listing.moved_in(turn)}
                async with self._planned(wanted, moved_in) as plans:
                    # What an earlier undo left is tried again, but does not stand in the way of earlier turns.
                    named = request.turn or request.file or request.to is not None
                    if not named and all(one.undo for one in changes) and not _can_go_ahead(plans):
                        continue
                    await self._carry_out(turns[-1], plans, changes, None)
                unsure = {c.file for turn in turns for c in self._listing.unsure(turn) if _is_meant(request, turn, c)}
                return self._report(turns[-1], turns, plans, unsure - {one.file for one in changes})
        what = f"no change to {request.file}" if request.file else "no change"
        raise NotFound(f"There is {what} left to undo there. See `talkak turns {request.pane}`.")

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
            async with self._planned(wanted, ()) as plans:
                await self._carry_out(last, plans, changes, undo)
            return self._report(last, redone, plans, (), redo=True)

    def note_own_writes(self, request: m.OwnWrites) -> Done:
        period, reach = (request.since - TICK_SECONDS, request.until), Reach(paths=tuple(request.paths))
        self._turns.add_tool(None, _NO_PANE, "", "", *period, reach)
        return Done()

    async def _resting_turns(self, pane: str) -> list[StoredTurn]:
        turns = await self._listing.of_pane(pane)
        if any(s.pane == pane and s.state in _AT_WORK for s in (await self._actor.call(StatusList())).statuses):
            raise Refused(f"The agent in pane {pane} is at work. Wait for its turn to end, or interrupt it.")
        return turns

    def _choices(self, request: m.TurnUndo, turns: list[StoredTurn]) -> Iterator[list[tuple[StoredTurn, list[Change]]]]:
        """What the request may mean, the latest first: turns in order, each with its changes that are not undone."""
        pane, chosen = request.pane, list[tuple[StoredTurn, list[Change]]]()
        if request.turn is not None:
            turns = [numbered(turns, pane, request.turn)]
        elif request.to is not None:
            if turns and request.to != turns[0].number - 1:
                numbered(turns, pane, request.to or 1)
            turns = [turn for turn in turns if turn.number > request.to]
        for turn in reversed(turns):
            if reason := self._listing.why_no_checkpoint(turn):
                raise Refused(f"Turn {turn.number} cannot be undone. {reason} Nothing was changed.")
            changes = [
                one for one in self._listing.changes(turn) if not one.is_undone and _is_meant(request, turn, one)
            ]
            if changes := [one for own in by_file(changes).values() if has_effect(own) for one in own]:
                if request.to is None:
                    yield [(turn, changes)]
                else:
                    chosen.insert(0, (turn, changes))
        if chosen:
            yield chosen

    @asynccontextmanager
    async def _planned(self, wanted: ToTakeBack, moved_in: Collection[str]) -> AsyncIterator[list[Plan]]:
        """No version that the plans name is deleted meanwhile."""
        if gone := [root for root in wanted if not Path(root).is_dir()]:
            raise NotFound(f"Nothing was changed: {gone[0]} is gone, as after its task was removed.")
        trees = [await self._trees.granted(root) for root in wanted]
        if gone := [root for root, tree in zip(wanted, trees, strict=True) if tree.root != root]:
            raise Refused(f"Nothing was changed: {gone[0]} is no longer granted as it was.")
        await asyncio.gather(*(tree.settle() for tree in trees))
        async with AsyncExitStack() as stack:
            for store in {tree.store for tree in trees}:
                await stack.enter_async_context(store.in_use())
            yield [await plan(tree, wanted[tree.root], moved_in) for tree in trees]

    async def _carry_out(self, turn: StoredTurn, plans: list[Plan], changes: list[Change], redoes: Undo | None) -> None:
        if overlaps := sorted({_name(turn, one, path) for one in plans for path in one.overlaps}):
            more = f" and {len(overlaps) - MAX_NAMED} more" if len(overlaps) > MAX_NAMED else ""
            remedy = "Take those edits out first" if redoes else "Undo later turns first, or the other files one by one"
            raise Refused(
                f"Nothing was changed: later edits overlap in {', '.join(overlaps[:MAX_NAMED])}{more}. {remedy}."
            )
        written = {f"{one.tree.root}/{step.path}" for one in plans for step in one.steps}
        in_order = by_file(sorted(changes, key=lambda change: change.id))
        left = set() if redoes else {file for file, own in in_order.items() if has_effect(own)} - written
        covers = {change.id: change.file in left for change in changes}
        steps = {one.tree.root: one.steps for one in plans}
        await self._write(self._journal.begin(turn.pane, turn.project, steps, covers, redoes and redoes.id), plans)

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
        made = [one.path for one in steps if not one.old]
        unusual = {path: bits for path in {*made, *folders_above(made)} if (bits := timeline.permissions(root, path))}
        state = timeline.state(root)
        await write(self._trees.store(state.project if state else undo.project), root, steps, unusual, strict=strict)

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


def _can_go_ahead(plans: list[Plan]) -> bool:
    return any(one.steps for one in plans) and not any(one.overlaps for one in plans)


def _is_meant(request: m.TurnUndo, turn: StoredTurn, change: Change) -> bool:
    if request.file is None:
        return True
    named = Path(os.path.normpath(Path(turn.root, request.file.replace("\0", ""))))
    return Path(shown(change.file)).is_relative_to(Path(os.path.realpath(named.parent), named.name))


def _name(turn: StoredTurn, made: Plan, path: str) -> str:
    return shown(path_in(turn, f"{made.tree.root}/{path}"))
