"""What agents are told at launch, and the way to a copy of one's own."""

from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from talkak.proto.messages.cards import Directive, DirectiveGet
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button, Select
from talkak.ui.desktop.kit.labels import Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Scroll, column
from talkak.ui.desktop.kit.page import PAD, View


class DirectivePage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Directive")
        self._api = api
        self.subtitle.set("Given to each agent when it starts")
        self._scope: Select[str | None] = Select({None: "All projects"}, lambda _: self._live.refresh())
        self._text, self._source = Text(style="mono"), Label(style="small", tone="faint", path=True)
        self.tools.add(self._scope, Button("Edit your own copy", self._edit, icon="pencil-simple"))
        self.set_content(Scroll(column(BorderedBox(self._text), self._source, STRETCH, pad=PAD)))
        self._live = api.bus.live(self, lambda: DirectiveGet(project=self._scope.value), self._show, self.show_error)
        api.config_changed.connect(self._live.refresh)

    def open(self, **_: Any) -> None:
        self._scope.set_options({None: "All projects", **{p.id: p.name for p in self._api.model.workspace.projects}})
        self._live.refresh()

    def _show(self, directive: Directive) -> None:
        self._text.set(directive.text or "The directive is switched off or empty.")
        self._source.set(f"From {directive.source}")
        self.show_content()

    def _edit(self) -> None:
        def opened(directive: Directive) -> None:
            self._show(directive)
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(directive.override)):
                self._api.toast(f"No editor opened. Edit {directive.override} yourself.", "warning")

        self._api.bus.ask(DirectiveGet(project=self._scope.value, customise=True), opened, owner=self)
