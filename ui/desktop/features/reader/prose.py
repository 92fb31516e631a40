"""Markdown from an agent, drawn so that nothing in it is taken for HTML and nothing is fetched."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from PySide6.QtCore import QSizeF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeyEvent, QTextOption, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QTextBrowser, QToolTip

from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.labels import tooltip

_WEB = ("http://", "https://")


@cache
def _parser() -> MarkdownIt:
    # Without the image rule, an image is a link.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    return parser.disable("image")


def parts(markdown: str) -> list[Token | list[Token]]:
    """Each block of code, and the runs of prose between them."""
    found: list[Token | list[Token]] = []
    for token in _parser().parse(markdown):
        if token.type in ("fence", "code_block") and token.level == 0:
            found.append(token)
        elif found and isinstance(found[-1], list):
            found[-1].append(token)
        else:
            found.append([token])
    return found


class Prose(QTextBrowser):
    """As tall as its text. A string is shown as it was typed."""

    def __init__(self, content: Sequence[Token] | str) -> None:
        super().__init__()
        self._content = content
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setStyleSheet("QTextBrowser { background: transparent; border: none; padding: 0 }")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.document().setDocumentMargin(0)
        self.anchorClicked.connect(self._follow)
        self.highlighted.connect(lambda url: QToolTip.showText(self.cursor().pos(), tooltip(url.toString()), self))
        theme.events.changed.connect(self._draw)
        self._draw()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        return None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that move are for the conversation; copying is for this text."""
        super().keyPressEvent(event) if event.modifiers() & Qt.KeyboardModifier.ControlModifier else event.ignore()

    def _draw(self) -> None:
        self.setFont(theme.font("body"))
        if isinstance(self._content, str):
            self.setPlainText(self._content)
        else:
            self.document().setDefaultStyleSheet(_style_sheet())
            self.setHtml(_parser().renderer.render(self._content, _parser().options, {}))

    def _fit(self, size: QSizeF) -> None:
        self.setFixedHeight(round(size.height()) + 1)

    def _follow(self, url: QUrl) -> None:
        if url.toString().lower().startswith(_WEB):
            QDesktopServices.openUrl(url)


def _style_sheet() -> str:
    look, mono, size = theme.current(), theme.font("mono"), theme.font("body").pixelSize()
    return f"""
    p, ul, ol, pre, table {{ margin-top: 0; margin-bottom: 8px }}
    p, li {{ line-height: 125% }}
    ul, ol {{ -qt-list-indent: 0; margin-left: 22px }}
    h1, h2, h3, h4, h5, h6 {{ font-size: {size + 2}px; font-weight: 600; margin-top: 8px; margin-bottom: 6px }}
    code, pre {{ font-family: '{mono.family()}'; font-size: {mono.pixelSize()}px; white-space: pre-wrap }}
    code {{ color: {look.special} }}
    a {{ color: {look.accent} }}
    blockquote {{ color: {look.muted}; margin-left: 14px }}
    table {{ border-collapse: collapse }}
    th, td {{ border: 1px solid {look.border}; padding: 4px 10px; text-align: left }}
    """
