"""What each turn changed, as a list and as a diff."""

import contextlib
import json

from talkak.actors.checkpoints.content.diffs import drawn
from talkak.actors.checkpoints.content.entries import Difference, id_of, is_regular
from talkak.actors.checkpoints.content.timeline import Change, by_file, net, shown
from talkak.actors.checkpoints.content.trees import Trees
from talkak.actors.checkpoints.turns.feed import TurnFeed
from talkak.actors.checkpoints.turns.store import StoredTurn, TurnStore
from talkak.actors.checkpoints.undo.merging import Overlap, without
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.messages import checkpoints as m
from talkak.proto.messages.tasks import Review

MAX_LISTED_FILES = 50_000  # in one reply; past it, each older turn lists 100
_NOT_GRANTED = "It began in a folder that no project has."
_EXPIRED = "It is past the caps of age or size under [checkpoints]."
_NOT_FOLLOWED = "Talkak had no checkpoint before its first tool. See `talkak doctor`."


class TurnListing:
    def __init__(self, trees: Trees, turns: TurnStore, feed: TurnFeed) -> None:
        self._trees, self._turns, self._feed, self._timeline = trees, turns, feed, trees.timeline

    async def of_pane(self, pane: str) -> list[StoredTurn]:
        return await self._caught_up("pane = ?", pane) or await self._none_yet(pane)

    async def list_turns(self, request: m.TurnList) -> m.Turns:
        if (request.pane is None) == (request.session is None):
            raise Invalid("Name either a pane or a session.")
        turns = await (self.of_pane(request.pane) if request.pane else self._caught_up("session = ?", request.session))
        listed, room = [], MAX_LISTED_FILES
        for turn in reversed(turns):
            listed.append(self._message(turn, max(room, 100)))
            room -= len(listed[-1].files)
        return m.Turns(turns=listed[::-1])

    async def review(self, request: m.TurnReview) -> Review:
        turn = numbered(await self.of_pane(request.pane), request.pane, request.turn)
        if reason := self.why_no_checkpoint(turn):
            raise Refused(f"The changes of turn {turn.number} are unknown. {reason}")
        changes = self.changes(turn)
        state = self._timeline.state(changes[0].root) if changes else None
        store, differences = self._trees.store(state.project if state else turn.project), {}
        async with store.in_use():
            for own in by_file(changes).values():
                whole, name = net(own), path_in(turn, own[0].file)
                with contextlib.suppress(Overlap):  # what others changed in the file meanwhile is on both sides
                    whole = whole._replace(old=await without(store, whole.new, [one[1:4] for one in own]))
                differences[name.lstrip("/")] = name, Difference(name.lstrip("/"), whole.old, whole.new)
            files = await drawn(
                store, [one for _, one in differences.values() if one.old != one.new], whole=request.whole
            )
        prompt, names = json.loads(turn.prompt) or None, {shown(key): shown(n) for key, (n, _) in differences.items()}
        about = {"prompt": prompt, "session": turn.session}
        files = [file.model_copy(update=about | {"path": names.get(file.path, file.path)}) for file in files]
        base = f"the start of turn {turn.number}"
        return Review(
            pane=turn.pane, project=turn.project, root=turn.root, branch=None, task=None, base=base, files=files
        )

    def changes(self, turn: StoredTurn) -> list[Change]:
        """Where one granted folder is inside another, both trees have the change. One of the two is taken."""
        found = self._timeline.select("turn = ? AND NOT by_rules", [turn.id])
        roots = {change.file: change.root for change in sorted(found, key=lambda one: one.root == turn.root)}
        return [change for change in found if roots[change.file] == change.root]

    def moved_in(self, turn: StoredTurn) -> set[str]:
        """The files whose content is older than the turn and was in no checkpoint, such as a renamed ignored file."""
        changes = self.changes(turn) if self._turns.moves_files(turn.id) else []
        known = {id_of(change.old) for change in changes}
        older = (change for change in changes if change.new and change.written_at < turn.at)
        return {change.file for change in older if id_of(change.new) not in known and is_regular(change.new)}

    def unsure(self, turn: StoredTurn) -> list[Change]:
        return self._timeline.select("id IN (SELECT change FROM suspects WHERE turn = ?) AND NOT by_rules", [turn.id])

    def why_no_checkpoint(self, turn: StoredTurn) -> str:
        if turn.expired or not turn.root:
            return _EXPIRED if turn.expired else _NOT_GRANTED
        database = self._turns.database
        (first,) = database.execute("SELECT min(began) FROM tools WHERE turn = ?", [turn.id]).fetchone()
        if first is None:
            return ""
        query = "SELECT 1 FROM changes WHERE root = ? AND unwatched_since < ? AND +at >= ? LIMIT 1"
        missed = database.execute(query, (turn.root, turn.at, first)).fetchone()
        return _NOT_FOLLOWED if missed or turn.known_since is None or turn.known_since > first else ""

    async def _caught_up(self, where: str, value: object) -> list[StoredTurn]:
        await self._feed.catch_up([])
        if last := self._turns.select(where, [value], limit=1):
            if any(pane.project == last[0].project for pane in self._trees.workspace.current.panes):
                self._trees.around(last[0].root)
            await self._feed.catch_up(self._trees.followed(last[0].project))
        return self._turns.select(where, [value])

    async def _none_yet(self, pane: str) -> list[StoredTurn]:
        await self._trees.workspace.pane(pane)
        return []

    def _message(self, turn: StoredTurn, limit: int) -> m.Turn:
        reason = self.why_no_checkpoint(turn)
        files = [
            m.TurnFile(
                path=shown(path_in(turn, own[0].file)), status=net(own).status, undone=all(one.is_undone for one in own)
            )
            for own in ([] if reason else by_file(self.changes(turn)).values())
            if has_effect(own)
        ]
        unsure = sorted({shown(path_in(turn, change.file)) for change in self.unsure(turn)})
        return m.Turn(
            turn=turn.number,
            pane=turn.pane,
            at=turn.at,
            ended_at=turn.ended_at,
            agent=turn.agent,
            session=turn.session,
            prompt=json.loads(turn.prompt),
            root=turn.root,
            files=sorted(files, key=lambda file: file.path)[:limit],
            file_count=len(files),
            unsure=unsure[:limit],
            no_checkpoint=reason,
        )


def numbered(turns: list[StoredTurn], pane: str, number: int) -> StoredTurn:
    if not (found := [turn for turn in turns if turn.number == number]):
        raise NotFound(f"Pane {pane} has no turn {number}, or it is too old. See `talkak turns {pane}`.")
    return found[0]


def has_effect(own: list[Change]) -> bool:
    """False if one file's changes cancel out, as for a scratch file that was made and deleted."""
    return own[0].old != own[-1].new


def path_in(turn: StoredTurn, file: str) -> str:
    return file.removeprefix(f"{turn.root}/") if turn.root else file
