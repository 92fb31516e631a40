"""Answers which files differ between two moments. Receipts rest on it."""

import asyncio
import math
import os
from collections.abc import Iterable
from pathlib import Path

from talkak.actors.checkpoints.content.diffs import drawn
from talkak.actors.checkpoints.content.entries import Difference, id_of, is_regular, mode_of
from talkak.actors.checkpoints.content.followed_tree import FollowedTree
from talkak.actors.checkpoints.content.timeline import Change, by_file, net, shown
from talkak.actors.checkpoints.content.trees import Trees
from talkak.actors.checkpoints.turns.feed import TurnFeed
from talkak.actors.checkpoints.turns.store import TurnStore
from talkak.actors.common.cosmetic import only_layout_differs
from talkak.proto.errors import TalkakError
from talkak.proto.messages import checkpoints as m

MAX_CHANGES = 2000
MAX_READ_FILES, MAX_READ_BYTES = 100, 500_000  # past these, a change is not examined, and counts as a real one
MAX_REMEMBERED = 10_000
_TOO_EARLY = "Talkak has no checkpoint of that time"


class Comparing:
    def __init__(self, trees: Trees, turns: TurnStore, feed: TurnFeed) -> None:
        self._trees, self._turns, self._feed = trees, turns, feed
        self._cosmetic: dict[Difference, bool] = {}

    async def take(self, request: m.CheckpointTake) -> m.Content:
        tree = await self._trees.granted(request.folder)
        return m.Content(root=tree.root, content=(await tree.look_at_everything()).content)

    async def compare(self, request: m.CheckpointCompare) -> m.Comparisons:
        try:
            tree, known_since, changes = await self._changes(request.folder, request.periods, with_authors=True)
        except TalkakError as error:
            return m.Comparisons(comparisons=[m.Comparison(unknown=str(error))] * len(request.periods))
        found = {p: _differing(changes, p) for p in set(request.periods) if p.since >= known_since}
        await self._examine(tree, {net(own) for files in found.values() for own in files[:MAX_READ_FILES]})
        authors = self._turns.authors({change.turn for change in changes if change.turn})
        made = {
            period: m.Comparison(changes=[self._message(own, authors) for own in files[:MAX_CHANGES]], count=len(files))
            for period, files in found.items()
        }
        return m.Comparisons(comparisons=[made.get(p) or m.Comparison(unknown=_TOO_EARLY) for p in request.periods])

    async def diff(self, request: m.CheckpointDiff) -> m.Diffs:
        try:
            tree, known_since, changes = await self._changes(request.folder, [request.period], with_authors=False)
        except TalkakError as error:
            return m.Diffs(unknown=str(error))
        if request.period.since < known_since:
            return m.Diffs(unknown=_TOO_EARLY)
        async with tree.store.in_use():
            differences = [net(own) for own in _differing(changes, request.period)]
            return m.Diffs(files=await drawn(tree.store, differences, whole=request.whole))

    async def _changes(
        self, folder: str, periods: list[m.Period], *, with_authors: bool
    ) -> tuple[FollowedTree, float, list[Change]]:
        """The changes under a folder since the first period began, with paths from that folder."""
        tree = await self._trees.granted(folder)
        state = await tree.settle()
        if with_authors:
            await self._feed.catch_up_on_authors()
        since = min((period.since for period in periods), default=math.inf)
        changes = self._trees.timeline.select("root = ? AND at > ?", (tree.root, since))
        inner = Path(os.path.realpath(folder)).relative_to(tree.root).parts
        if prefix := "".join(f"{part}/" for part in inner):
            changes = [one._replace(path=one.path[len(prefix) :]) for one in changes if one.path.startswith(prefix)]
            async with tree.store.in_use():
                if await tree.ignored([f"{prefix}any file"]):
                    raise TalkakError(f"{folder} is ignored, so it has no checkpoints.")
        return tree, state.known_since, changes

    async def _examine(self, tree: FollowedTree, differences: Iterable[Difference]) -> None:
        """Find out which differences are only in comments or layout."""
        if len(self._cosmetic) > MAX_REMEMBERED:
            self._cosmetic.clear()
        edits = (one for one in differences if is_regular(one.old) and mode_of(one.old) == mode_of(one.new))
        if not (new := [one for one in edits if one.old != one.new and one not in self._cosmetic]):
            return
        async with tree.store.in_use():
            sizes = await tree.store.sizes({id_of(entry) for one in new for entry in one[1:]})
            blobs = await tree.store.read([name for name, size in sizes.items() if size <= MAX_READ_BYTES])

        def is_cosmetic(one: Difference) -> bool:
            texts = [os.fsdecode(blobs[id_of(entry)]) for entry in one[1:] if id_of(entry) in blobs]
            return len(texts) == 2 and "\0" not in texts[0] and only_layout_differs(one.path, *texts)

        self._cosmetic |= await asyncio.to_thread(lambda: {one: is_cosmetic(one) for one in new})

    def _message(self, own: list[Change], authors: dict[int, tuple[str, str]]) -> m.ContentChange:
        by = [authors[change.turn] for change in own if change.turn in authors]
        return m.ContentChange(
            path=shown(own[0].path),
            status=net(own).status,
            first_at=own[0].at,
            at=own[-1].at,
            cosmetic=self._cosmetic.get(net(own), False),
            panes=list(dict.fromkeys(pane for pane, _ in by)),
            sessions=list(dict.fromkeys(session for _, session in by)),
        )


def _differing(changes: list[Change], period: m.Period) -> list[list[Change]]:
    """For each file that differs, its changes in the period."""
    until = math.inf if period.until is None else period.until

    def differs(own: list[Change]) -> bool:
        # If the period began while the tree was not followed, the file may then have had a version that nobody saw.
        return own[0].old != own[-1].new or (own[0].unwatched_since or math.inf) < period.since

    return [own for own in by_file(one for one in changes if period.since < one.at <= until).values() if differs(own)]
