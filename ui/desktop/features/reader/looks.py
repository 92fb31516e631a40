"""How each kind of entry is marked, in the reader and among search hits."""

from talkak.proto.messages.search import HitKind
from talkak.ui.desktop.kit.theme import Tone

ICONS: dict[HitKind, str] = {
    "prompt": "user",
    "reply": "chat-text",
    "command": "terminal",
    "edit": "pencil-simple",
    "read": "file-text",
    "tool": "wrench",
    "note": "info",
    "commit": "git-commit",
    "node": "share-network",
    "decision": "shield-check",
}
TONES: dict[HitKind, Tone] = {"prompt": "accent", "commit": "success", "node": "special", "decision": "warning"}
