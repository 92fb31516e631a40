"""Commands that open, close and arrange panes."""

import sys
from functools import partial

from talkak.proto.messages.workspace import Side
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.panes.arranging import Arranging
from talkak.ui.desktop.features.panes.lifetime import Lifetime

RESIZE_STEP = 0.04
# The arrow, and the letter for desktops that take Ctrl+Shift+Alt with an arrow for themselves.
_SIDES: dict[Side, tuple[str, str]] = {
    "left": ("Left", "H"),
    "right": ("Right", "L"),
    "above": ("Up", "K"),
    "below": ("Down", "J"),
}


def install(api: FeatureApi) -> None:
    life, layout = Lifetime(api), Arranging(api)
    once = partial(api.add_command, repeats=False)
    once("pane.new", "New pane", life.new, "Mod+T", "Pane", "plus", toolbar=True)
    once("pane.split_right", "Split right", partial(life.split, "right"), "Mod+D", "Pane", "columns")
    once("pane.split_down", "Split down", partial(life.split, "below"), "Mod+E", "Pane", "rows")
    once("pane.zoom", "Zoom pane", layout.zoom, "Mod+Return", "Pane", "arrows-out-simple")
    once("pane.rename", "Rename pane…", life.rename, "Mod+Alt+R", "Pane", "pencil-simple")
    once("pane.beside", "Show another pane beside this one…", layout.bring_beside, "Mod+Alt+D", "Pane", "columns")
    once("pane.to_tab", "Give this pane a tab of its own", layout.to_tab, "Mod+Alt+O", "Pane", "browser")
    once("pane.to_project", "Move pane to project…", layout.to_project, (), "Pane", "arrow-square-out")
    once("pane.reopen", "Reopen ended pane", life.reopen, "Mod+Alt+T", "Layout", "arrow-clockwise")
    once("pane.rerun", "Run ended pane's command again", life.rerun, (), "Layout", "repeat")
    once("pane.close", "Close pane", life.close, "Mod+W", "Pane", "x")

    add = api.add_command
    control = "Meta" if sys.platform == "darwin" else "Ctrl"
    add("pane.next", "Next pane", partial(layout.cycle, 1), f"{control}+Tab", "Go")
    add("pane.previous", "Previous pane", partial(layout.cycle, -1), f"{control}+Shift+Tab", "Go")
    add("task.next", "Next task", partial(layout.cycle_tasks, 1), f"{control}+PgDown", "Go")
    add("task.previous", "Previous task", partial(layout.cycle_tasks, -1), f"{control}+PgUp", "Go")
    for side, (arrow, _) in _SIDES.items():
        where = side if side in ("above", "below") else f"at the {side}"
        add(f"pane.focus_{arrow.lower()}", f"Go to the pane {where}", partial(layout.go, side), f"Mod+{arrow}", "Go")
    for side, (arrow, letter) in _SIDES.items():
        both = (f"Mod+Alt+{arrow}", f"Mod+Alt+{letter}")[
            : 1 if sys.platform == "darwin" else 2
        ]  # Cmd+Option+H hides apps
        once(f"pane.move_{arrow.lower()}", f"Move pane {arrow.lower()}", partial(layout.move, side), both, "Layout")
    for name, direction, sign, keys in (
        ("wider", "row", 1, "Mod+]"),
        ("narrower", "row", -1, "Mod+["),
        ("taller", "column", 1, "Mod+Alt+]"),
        ("shorter", "column", -1, "Mod+Alt+["),
    ):
        add(f"pane.{name}", f"Make pane {name}", partial(layout.grow, direction, sign * RESIZE_STEP), keys, "Layout")
    once("pane.even", "Share the room evenly", layout.even, "Mod+Alt+\\", "Layout", "squares-four")
