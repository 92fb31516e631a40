"""Asks before an undo or a redo, and tells what came of it."""

from collections.abc import Sequence

from talkak.proto.errors import TalkakError
from talkak.proto.messages.checkpoints import Restored, Turn, TurnList, TurnRedo, Turns, TurnUndo
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.turns.looks import FILE_LOOKS
from talkak.ui.desktop.kit.dialogs import Dialog, tell
from talkak.ui.desktop.kit.labels import Icon, Label, Text
from talkak.ui.desktop.kit.layout import Item, column, row
from talkak.ui.text.turns import restored_summary
from talkak.ui.text.values import counted, one_line

MAX_NAMED = 10
WIDTH = 540
# By what the turn did to a file: what an undo does to it, as a status and in words.
_UNDOING = {
    "added": ("deleted", "is deleted"),
    "modified": ("modified", "loses this turn's edits"),
    "deleted": ("added", "comes back"),
}


def offer_undo(api: FeatureApi, pane: str, number: int | None, file: str | None) -> None:
    def offer(found: Turns) -> None:
        turns = [turn for turn in found.turns if number in (None, turn.turn)]
        turn = next((turn for turn in reversed(turns) if any(not f.undone for f in turn.files)), None)
        files = [f for f in turn.files if not f.undone and file in (None, f.path)] if turn else []
        if not turn or not files:
            why = turns[-1].no_checkpoint if turns else ""
            return api.toast(f"There is nothing to undo in {api.model.pane_title(pane)}. {why}".strip())
        request = TurnUndo(pane=pane, turn=turn.turn, file=file)
        Dialog(
            api.window,
            f"Undo {'one file of ' if file else ''}turn {turn.turn} of {api.model.pane_title(pane)}?",
            Label(one_line(turn.prompt[:300]), tone="muted"),
            _files([(f.path, *_UNDOING[f.status]) for f in files]),
            None if file else _unsure(turn),
            Text("Later edits by you or another agent stay. No branch moves, and you can redo it.", "small", "muted"),
            action="Undo",
            on_accept=lambda: _restore(api, request),
            width=WIDTH,
        )
        return None

    api.bus.ask(TurnList(pane=pane), offer)


def offer_redo(api: FeatureApi, pane: str) -> None:
    def offer(found: Turns) -> None:
        undone = [(f.path, f.status, f"turn {turn.turn}") for turn in found.turns for f in turn.files if f.undone]
        if not undone:
            return api.toast(f"There is nothing to redo in {api.model.pane_title(pane)}.")
        Dialog(
            api.window,
            f"Redo the last undo in {api.model.pane_title(pane)}?",
            Text("Of these undone changes, those that the last undo took back return.", tone="muted"),
            _files(undone),
            action="Redo",
            on_accept=lambda: _restore(api, TurnRedo(pane=pane)),
            width=WIDTH,
        )
        return None

    api.bus.ask(TurnList(pane=pane), offer)


def _restore(api: FeatureApi, request: TurnUndo | TurnRedo) -> None:
    undoes = isinstance(request, TurnUndo)

    def restored(result: Restored) -> None:
        summary = restored_summary(result, redo=not undoes)
        if result.left:
            left = [
                column(Label(f.path, "mono", path=True), Text(f.reason, "small", "muted"), gap=0)
                for f in result.left[:MAX_NAMED]
            ]
            title = f"{counted(len(result.left), 'file')} stayed untouched"
            tell(api.window, title, column(Text(summary, tone="muted"), *left, _more(len(result.left)), gap=6))
        else:
            redo = ("Redo", lambda: offer_redo(api, request.pane))
            api.toast(summary, "muted", redo if undoes else None)

    def refused(error: TalkakError) -> None:
        tell(api.window, f"The {'undo' if undoes else 'redo'} did not go through", Text(str(error)))

    api.bus.ask(request, restored, refused)


def _files(files: Sequence[tuple[str, str, str]]) -> Item:
    """Each is a path, the status that gives its icon, and a note."""
    rows = [
        row(Icon(*FILE_LOOKS[status], 14), (Label(path, "mono", path=True), 1), Label(note, "small", "muted"), gap=6)
        for path, status, note in files[:MAX_NAMED]
    ]
    return column(*rows, _more(len(files)), gap=4)


def _more(count: int) -> Item:
    return Label(f"and {count - MAX_NAMED:,} more", "small", "faint") if count > MAX_NAMED else None


def _unsure(turn: Turn) -> Item:
    if not turn.unsure:
        return None
    names = ", ".join(turn.unsure[:MAX_NAMED]) + ("…" if len(turn.unsure) > MAX_NAMED else "")
    return Text(f"These stay, as another agent may have changed them: {names}", "small", "warning")
