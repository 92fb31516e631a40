"""Dresses Qt's own widgets in the theme. The kit's widgets paint themselves."""

from typing import get_args

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication

from talkak.ui.desktop.kit import theme

# No rule matches a plain QWidget: the style sheet would then paint under every terminal.
_RULES = """
QLineEdit, TextArea {{
    background: {surface}; color: {text}; border: 1px solid {border}; border-radius: 6px; padding: 4px 6px;
    placeholder-text-color: {faint}; selection-background-color: {selection}; selection-color: {text};
}}
QLineEdit:focus, TextArea:focus {{ border-color: {accent}; }}
QLineEdit[bare="true"] {{ background: transparent; border: none; }}
CodeView, DiffView {{ background: {surface}; border: 1px solid {border}; border-radius: 6px; }}
QListView, QTextBrowser {{ background: transparent; border: none; outline: none; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {handle}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {faint}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page, QAbstractScrollArea::corner {{ background: none; border: none; }}
QSplitter::handle {{ background: {border}; }}
QSplitter#gaps::handle {{ background: transparent; }}
QMenu {{ background: {raised}; color: {text}; border: 1px solid {border}; padding: 4px; menu-scrollable: 1; }}
QMenu::item {{ padding: 5px 28px 5px 10px; border-radius: 4px; }}
QMenu::item:selected {{ background: {selection}; }}
QMenu::item:disabled {{ color: {faint}; }}
QMenu::separator {{ height: 1px; background: {handle}; margin: 4px 2px; }}
QToolTip {{ background: {raised}; color: {text}; border: 1px solid {border}; padding: 4px 6px; }}
"""


def dress(app: QApplication) -> None:
    role = QPalette.ColorRole
    palette = QPalette(theme.color("surface"), theme.color("background"))
    roles: dict[theme.Tone | theme.Ground, tuple[QPalette.ColorRole, ...]] = {
        "text": (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText),
        "surface": (role.Base, role.AlternateBase),
        "raised": (role.ToolTipBase,),
        "selection": (role.Highlight,),
        "faint": (role.PlaceholderText,),
        "accent": (role.Link, role.LinkVisited, role.Accent),
    }
    for name, members in roles.items():
        for member in members:
            palette.setColor(member, theme.color(name))
    app.setPalette(palette)
    app.setFont(theme.font())
    handle = theme.color("faint", 0.4)
    colors = vars(theme.current()) | {"handle": handle.name(handle.NameFormat.HexArgb)}
    tones = "".join(f'Text[tone="{tone}"] {{ color: {colors[tone]}; }}' for tone in get_args(theme.Tone))
    app.setStyleSheet(_RULES.format(**colors) + tones)
