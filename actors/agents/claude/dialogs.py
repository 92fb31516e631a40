"""Claude Code's permission dialog for a subagent as it looks on the screen, and the keys that answer it."""

import re

from talkak.actors.agents.dialogs import names_subject, numbered_choices, squeezed
from talkak.proto.messages.inbox import Item

ACCEPT, REFUSE = ["1"], ["Escape"]
choices = numbered_choices


def is_open(item: Item, screen: str) -> bool:
    """True if any permission dialog is open, as the item's own may wait behind the main agent's."""
    return bool(re.search(r"Doyouwantto.*1\.Yes.*\d\.No", _dialog(screen)))


def is_about(item: Item, screen: str) -> bool:
    return bool(re.search(r"fromthe\S*?agent", _dialog(screen))) and names_subject(item, _dialog(screen))


def keys_to_explain(screen: str) -> list[str]:
    """Open the text field of the last row, "No", if it has one. The text and Enter follow."""
    dialog = _dialog(screen)
    selected, refusing = re.findall(r"❯(\d)\.", dialog), re.findall(r"(\d)\.No", dialog)
    if not selected or "tabtoamend" not in dialog.lower():
        return []
    return ["Down"] * (int(refusing[-1]) - int(selected[-1])) + ["Tab"]


def _dialog(screen: str) -> str:
    """Returns the text below the last full rule. While the input box is shown, that is only its footer."""
    return squeezed(re.split(r"(?m)^─+$", screen)[-1])
