"""The commands that act on the current pane's terminal."""

import sys
from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QTextEdit

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.terminal.appearance import ZOOM, font_pixels, load_settings
from talkak.ui.desktop.terminal.view import TerminalView


def install(api: FeatureApi) -> None:
    def on_terminal(act: Callable[[TerminalView], object], in_field: str = "") -> Callable[[], None]:
        def run() -> None:
            focused = QApplication.focusWidget()
            if in_field and isinstance(focused, QLineEdit | QPlainTextEdit | QTextEdit):
                getattr(focused, in_field)()
            elif in_field == "copy" and api.navigator.pages.current and hasattr(focused, "copy"):
                focused.copy()  # type: ignore[union-attr]
            elif view := api.current_terminal():
                act(view)

        return run

    add, shift_insert = api.add_command, () if sys.platform == "darwin" else ("Shift+Ins",)
    add("terminal.copy", "Copy", on_terminal(lambda view: view.copy(), "copy"), "Mod+C", "Edit")
    add("terminal.paste", "Paste", on_terminal(lambda view: view.paste(), "paste"), ("Mod+V", *shift_insert), "Edit")
    add("terminal.select_all", "Select all", on_terminal(lambda view: view.select_all(), "selectAll"), "Mod+A", "Edit")
    add("terminal.find", "Find in pane…", on_terminal(lambda view: view.find_text()), "Mod+F", "Edit")
    add("terminal.page_up", "Scroll up a page", on_terminal(lambda view: view.scroll_pages(-1)), "Shift+PgUp")
    add("terminal.page_down", "Scroll down a page", on_terminal(lambda view: view.scroll_pages(1)), "Shift+PgDown")
    add("terminal.top", "Scroll to the start", on_terminal(lambda view: view.scroll_pages(-(2**20))), "Mod+Home")
    add("terminal.bottom", "Scroll to the end", on_terminal(lambda view: view.scrollback.leave()), "Mod+End")
    add("terminal.font_larger", "Larger text", lambda: _zoom(api, 1), "Ctrl+=", "View")
    add("terminal.font_smaller", "Smaller text", lambda: _zoom(api, -1), "Ctrl+-", "View")
    add("terminal.font_reset", "Usual text size", lambda: _zoom(api, 0), "Ctrl+0", "View")


def _zoom(api: FeatureApi, step: int) -> None:
    settings = load_settings(api.terminal_context)
    api.memory.setValue(ZOOM, step and font_pixels(api.terminal_context, settings) + step - settings.font_size)
    for view in api.terminal_views.values():
        view.restyle()
