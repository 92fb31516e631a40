"""The files that one turn changed, with the way to review them and take them back."""

from functools import partial

from talkak.proto.messages.checkpoints import Turn, TurnFile
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.turns.looks import FILE_LOOKS
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Chip, Icon, Label
from talkak.ui.desktop.kit.layout import Box, Divider, column, row
from talkak.ui.text.values import counted

MAX_LISTED = 5


def changed_files(api: FeatureApi, pane: str, turn: Turn) -> Box:
    undo = partial(api.run, "turn.undo", pane=pane, turn=turn.turn)
    kept = [file for file in turn.files if not file.undone]

    def line(file: TurnFile) -> Box:
        tip = f"Undo {file.path}"
        back = Button("", partial(undo, file=file.path), "ghost", icon="arrow-u-up-left", tip=tip, small=True)
        path = Label(file.path, "mono", "faint" if file.undone else "muted", path=True)
        return row(Icon(*FILE_LOOKS[file.status], 14), (path, 1), Chip("Undone") if file.undone else back, gap=6)

    head = row(
        (Label(f"Turn {turn.turn} changed {counted(turn.file_count, 'file')}", "small", "muted"), 1),
        Button("Review", partial(api.run, "review.open", pane=pane, turn=turn.turn), "ghost", small=True),
        Button("Redo", partial(api.run, "turn.redo", pane=pane), "ghost", small=True) if kept != turn.files else None,
        Button("Undo this turn", undo, small=True) if kept else None,
        gap=4,
    )
    hidden = turn.file_count - MAX_LISTED
    more = Label(f"and {hidden:,} more", "small", "faint") if hidden > 0 else None
    return column(Divider(), head, *map(line, turn.files[:MAX_LISTED]), more, gap=2)
