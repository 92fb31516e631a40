"""Codex's dialogs as they look on the screen, and the keys that answer them."""

import re

from talkak.actors.agents.dialogs import names_subject, numbered_choices, squeezed
from talkak.proto.messages.inbox import Item

ACCEPT, REFUSE = ["1"], ["Escape"]
choices = numbered_choices
# For each kind of dialog, its first choice and the hint on its last lines, both without spaces.
_MARKS = {
    "permission": (r"1\.(Yes|Allow)", "esctocancel"),
    "plan": (r"1\.Yes,implement", "escback"),
    "question": (r"Question\d+/\d+", "entertosubmit"),
}


def is_open(item: Item, screen: str) -> bool:
    """True if the screen ends in a dialog of the item's kind."""
    choice, hint = _MARKS[item.kind]
    last_lines = [line for line in screen.splitlines() if line.strip()][-4:]
    return hint in squeezed("".join(last_lines)) and bool(re.search(choice, squeezed(screen)))


def is_about(item: Item, screen: str) -> bool:
    return names_subject(item, squeezed(screen).rpartition("Wouldyouliketo")[2])


def keys_to_explain(screen: str) -> list[str]:
    """No dialog takes a reason, so the reason has to follow as a prompt."""
    return []


def lasting_choice(screen: str) -> tuple[list[str], str]:
    found = re.search(r" 2\. Yes, and don't ask again for (.+?) \(\w\)\W+3\. ", " ".join(choices(screen).split()))
    return (["2"], found[1]) if found else ([], "")


def question_shown(screen: str) -> int | None:
    numbers = re.findall(r"Question(\d+)/\d+", squeezed(screen))
    return int(numbers[-1]) - 1 if numbers else None


def keys_to_choose(option: int) -> list[str]:
    return [str(option + 1)]


def keys_to_write(options: int, screen: str) -> list[str]:
    """Open the notes of the last row, "None of the above". The text and Enter follow."""
    selected = re.findall(r"›\s*(\d+)\.", screen)
    return ["Down"] * (options + 1 - int(selected[-1])) + ["Tab"] if selected and options else []
