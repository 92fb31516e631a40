"""Reading an agent's screen, as tmux captures it with styles."""

import re
from typing import NamedTuple

_SEQUENCE = re.compile(r"\x1b\[([\d;:]*)m|\x1b\].*?(?:\x1b\\|\x07)")
_COLOUR = re.compile(r"(?<![\d:])[345]8;(?:5;\d+|2;\d+;\d+;\d+)")


class Look(NamedTuple):
    """With neither a prompt nor a dialog, the agent is starting, or shows an editor or a pager."""

    prompt: bool = False  # the input box is there to type in
    draft: bool = False
    dialog: str = ""
    drawing: bool = False  # it still shows a turn, and refuses slash commands until that is drawn


class ScreenLine(NamedTuple):
    text: str
    bright: str  # the text with spaces for what is dim, as a placeholder is


def read_lines(styled: str) -> list[ScreenLine]:
    """Returns the lines of the screen, without the blank ones at the end."""
    text, bright, dim = [], [], False
    for index, piece in enumerate(_SEQUENCE.split(styled)):
        if index % 2 == 0:
            text.append(piece)
            bright.append(re.sub(r"[^\n]", " ", piece) if dim else piece)
        elif piece is not None:
            for code in _COLOUR.sub("39", piece).split(";"):
                dim = code == "2" or (dim and code not in ("", "0", "22"))
    return list(map(ScreenLine, "".join(text).rstrip().split("\n"), "".join(bright).split("\n")))


def is_rule(line: ScreenLine) -> bool:
    return line.text.startswith("─")


def holds_draft(box: list[ScreenLine], placeholder: str) -> bool:
    """True if the user has typed into the input box, whose first two columns are its mark.

    The pattern `placeholder` matches the hint in an empty box, for a terminal in which the hint is not dim.
    """
    text, bright = "".join(line.text[2:] for line in box).strip(), "".join(line.bright[2:] for line in box).strip()
    under_cursor = len(text) > 1 and bright == text[0]
    return box[0].text.startswith("!") or bool(bright and not under_cursor and not re.fullmatch(placeholder, text))


def heading(lines: list[ScreenLine], known: dict[str, str]) -> str:
    """What the dialog on the screen is about, by the first of the `known` phrases that it holds."""
    screen = " ".join(line.text for line in lines)
    return next((name for phrase, name in known.items() if phrase in screen), "a dialog is open")
