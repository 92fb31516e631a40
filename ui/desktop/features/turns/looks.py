"""How a changed file is drawn."""

from talkak.ui.desktop.kit.theme import Tone

FILE_LOOKS: dict[str, tuple[str, Tone]] = {
    "added": ("file-plus", "success"),
    "modified": ("file-text", "info"),
    "deleted": ("file-minus", "danger"),
    "renamed": ("arrow-right", "special"),
}
