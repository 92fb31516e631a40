"""The commit, the session and the prompt behind one line."""

from functools import partial
from pathlib import PurePath
from typing import Any

from talkak.proto.messages.commits import Origin, Why
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.desktop.kit.layout import STRETCH, Scroll, column, row
from talkak.ui.desktop.kit.page import PAD, View, section
from talkak.ui.text.graph import origin_parts


class WhyPanel(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Why")
        self._api = api
        self._asked: Why | None = None
        self._live = api.bus.live(self, lambda: self._asked, self._show, self.show_error)

    def open(self, path: str = "", line: int = 1, **_: Any) -> None:
        self._asked = Why(path=path, line=line) if path else None
        self.subtitle.set(f"{PurePath(path).name}:{line}" if path else "")
        self.show_empty("question", "Looking it up…" if path else "Choose a line in a review, and press W")
        self._live.refresh()

    def _show(self, origin: Origin) -> None:
        read = partial(self._api.run, "reader.open", session=origin.session)
        offer = (
            row(Button("Open the conversation", read, icon="chat-text", small=True), STRETCH)
            if origin.session
            else None
        )
        parts = [column(section(name), Text(text), gap=2) for name, text in origin_parts(origin)]
        self.set_content((Scroll(column(*parts, Text(origin.note, tone="muted"), offer, STRETCH, gap=10, pad=PAD)), 1))
