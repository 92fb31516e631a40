"""Type it roughly; get it in natural English, with what changed and why."""

from typing import Any

from talkak.proto.errors import TalkakError
from talkak.proto.messages.cards import MAX_PHRASE_CHARACTERS, Change, JobCancel, Phrase, PhrasePut, Phrasing
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.connection import ignore
from talkak.ui.desktop.kit.controls import Button, CopyButton, TextArea
from talkak.ui.desktop.kit.labels import Icon, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Box, Item, Scroll, column, row
from talkak.ui.desktop.kit.page import View, section


class PhrasePanel(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Phrase")
        self._api, self._job = api, ""
        self._field = TextArea("Write it roughly, in any language", lines=5)
        self._field.submitted.connect(self._start)
        self._button = Button("Make it natural", lambda: self._cancel() if self._job else self._start(), "primary")
        self._note = Label("Runs your own agent CLI", "small", "faint")
        self._result = column(gap=10)
        self.tools.add(Button("Notebook", lambda: api.run("notebook.open"), "ghost", icon="notebook", small=True))
        self.set_content(
            Scroll(column(self._field, row((self._note, 1), self._button), 4, self._result, STRETCH, pad=12))
        )

    def open(self, **_: Any) -> None:
        self._field.setFocus()

    def _start(self, *_: object) -> None:
        if self._job or not (text := self._field.toPlainText().strip()):
            return
        if len(text) > MAX_PHRASE_CHARACTERS:
            too_long = f"This is longer than the limit of {MAX_PHRASE_CHARACTERS:,} characters. Shorten it."
            self._result.replace(Text(too_long, tone="danger"))
            return
        request = Phrase(text=text)

        def ended(outcome: Phrasing | TalkakError) -> None:
            if self._job == request.job:
                self._set_job("")
                shown = self._items(outcome) if isinstance(outcome, Phrasing) else [Text(str(outcome), tone="danger")]
                self._result.replace(*shown)

        self._set_job(request.job)
        self._api.bus.ask(request, ended, ended, owner=self)

    def _cancel(self) -> None:
        self._api.bus.ask(JobCancel(job=self._job), on_error=ignore)
        self._set_job("")

    def _set_job(self, job: str) -> None:
        self._job = job
        self._button.set("Cancel" if job else "Make it natural")
        self._note.set("Working…" if job else "Runs your own agent CLI")

    def _items(self, result: Phrasing) -> list[Item]:
        put = Button("Put in pane", lambda: self._put(result.natural), icon="arrow-square-in", small=True)
        natural = BorderedBox(
            Text(result.natural), row(STRETCH, CopyButton(lambda: result.natural), put), tone="accent"
        )
        heading = section("What changed" if result.changes else "It was natural as it stood")
        return [natural, heading, *map(_change, result.changes)]

    def _put(self, text: str) -> None:
        if not (pane := self._api.place.pane):
            self._api.toast("There is no pane here. Open one first.", "warning")
            return
        self._api.bus.ask(PhrasePut(pane=pane.id, text=text))
        self._api.navigator.show_pane(pane.id)


def _change(change: Change) -> Box:
    return BorderedBox(
        row(Icon("minus", "danger", 12), (Text(change.before, tone="muted"), 1)) if change.before else None,
        row(Icon("plus", "success", 12), (Text(change.after, "strong"), 1)) if change.after else None,
        Text(change.why, "small", "faint") if change.why else None,
        gap=4,
        pad=(12, 9),
    )
