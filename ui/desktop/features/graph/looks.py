"""The icon and the tone of each kind of thing."""

from talkak.proto.messages.graph import Node, Provenance
from talkak.ui.desktop.kit.theme import Tone

KINDS: dict[str, tuple[str, Tone]] = {
    "change": ("git-commit", "accent"),
    "issue": ("bug", "danger"),
    "identity": ("flag", "special"),
    "structure": ("folder", "info"),
    "flow": ("flow-arrow", "success"),
    "metric": ("chart-bar", "warning"),
    "file": ("file-text", "muted"),
    "session": ("robot", "muted"),
    "prompt": ("chat-text", "special"),
    "receipt": ("receipt", "success"),
}
PROVENANCE_TONES: dict[Provenance, Tone] = {"confirmed": "success", "inferred": "muted", "hypothesis": "warning"}


def marks(node: Node) -> list[tuple[str, Tone]]:
    found: list[tuple[str, Tone]] = [(node.provenance, PROVENANCE_TONES[node.provenance])]
    if node.stale:
        found.append(("stale", "danger"))
    if node.status != "current":
        found.append((node.status, "muted"))
    return found
