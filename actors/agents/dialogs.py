"""Answering an agent's dialogs by keys, for the requests that no hook can answer."""

import re
from typing import Protocol, runtime_checkable

from talkak.actors.common.masking import MASK
from talkak.proto.messages.inbox import Item


class Dialogs(Protocol):
    """The part `dialogs` of a manifest. `screen` is a pane's text, and keys have tmux's names."""

    ACCEPT: list[str]
    REFUSE: list[str]

    def is_open(self, item: Item, screen: str) -> bool:
        """True if the screen shows a dialog of the item's kind."""

    def is_about(self, item: Item, screen: str) -> bool:
        """True if the open dialog is that of this very item."""

    def keys_to_explain(self, screen: str) -> list[str]:
        """The keys that open a field for the reason of a refusal; none if the dialog has no such field."""

    def choices(self, screen: str) -> str:
        """The text of the dialog that changes when the selection moves or text is typed."""


@runtime_checkable
class QuestionDialogs(Protocol):
    """What the part `dialogs` also has if the agent's questions can be answered by keys."""

    def question_shown(self, screen: str) -> int | None:
        """The number of the question on the screen, counted from 0."""

    def keys_to_choose(self, option: int) -> list[str]: ...

    def keys_to_write(self, options: int, screen: str) -> list[str]:
        """The keys that open a field for an answer in the user's own words."""


@runtime_checkable
class LastingDialogs(Protocol):
    """What the part `dialogs` also has if a dialog may offer not to ask again."""

    def lasting_choice(self, screen: str) -> tuple[list[str], str]:
        """The keys that take the offer, and what it allows. Both are empty if there is none."""


def numbered_choices(screen: str) -> str:
    return screen.rpartition(" 1. ")[2]


def squeezed(text: str) -> str:
    """The text without spaces and without the bar that quotes a line, as a narrow pane wraps anywhere."""
    return "".join(text.split()).replace("│", "")


def names_subject(item: Item, dialog: str) -> bool:
    """True if a squeezed dialog names the item's command or file. Only the start is sure to be drawn."""
    if item.syntax == "shell":
        subject = item.detail.strip().partition("\n")[0]
    else:
        first_file = re.split(", | → |…", item.summary.partition(" ")[2])[0]
        subject = first_file.rpartition("/")[2] if item.syntax == "diff" else ""
    return squeezed(subject.partition(MASK)[0])[:60] in dialog
