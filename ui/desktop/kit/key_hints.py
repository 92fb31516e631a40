"""The keys of a view, shown in a line and run by it."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QSizePolicy

from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import Box


class KeyHints(Box):
    """Each key, as Qt writes it, has its words and its action. With no action, another widget takes the key."""

    def __init__(self, keys: Mapping[str, tuple[str, Callable[[], object] | None]]) -> None:
        hints = Label("  ·  ".join(f"{key}: {words}" for key, (words, _) in keys.items() if words), "small", "faint")
        super().__init__(hints, across=True, pad=(12, 6))
        self._keys = keys
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def run(self, event: QKeyEvent) -> bool:
        """False if the key is none of these. One that is held down acts once."""
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        _, act = self._keys.get(QKeySequence(modifiers.value | event.key()).toString(), ("", None))
        if act and not event.isAutoRepeat():
            act()
        return bool(act)
