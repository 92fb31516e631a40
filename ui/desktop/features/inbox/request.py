"""One request in full, with the ways to answer it; or how it was answered."""

import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QTextOption
from PySide6.QtWidgets import QWidget

from talkak.proto.errors import TalkakError
from talkak.proto.message import Request
from talkak.proto.messages.inbox import (
    MAX_ANSWER_CHARACTERS,
    Decision,
    InboxAnswer,
    InboxApprove,
    InboxDeny,
    InboxGet,
    Item,
)
from talkak.proto.messages.record import Conversation, ConversationGet, RecordGrew
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.inbox.question import QuestionForm
from talkak.ui.desktop.kit.code import CodeView, DiffView
from talkak.ui.desktop.kit.controls import Button, CopyButton, LineEdit
from talkak.ui.desktop.kit.key_hints import KeyHints
from talkak.ui.desktop.kit.labels import Chip, Icon, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Box, Scroll, column, row
from talkak.ui.desktop.kit.page import PAD, section
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.paths import short_path
from talkak.ui.text.visible import visible

# A click or key that was meant for the request that just left must not land on the one that took its place.
ARMING_MILLISECONDS = 500
TALLEST_LINES = 28
SAID_CHARACTERS = 1500
LONGEST_WORD = 5000  # the time that Qt takes to wrap at spaces grows with the square of a word's length
# Markdown that is not drawn: the target of a link, and what follows the language of a code block.
_UNDRAWN = re.compile(r"(?m)\][(:]|(```|~~~) *\w\S* +\S")
_LOOKS: dict[str, tuple[str, str, Tone]] = {
    "risky": ("Risky command", "warning", "danger"),
    "permission": ("Permission", "hand", "warning"),
    "question": ("Question", "question", "warning"),
    "plan": ("Plan", "list-numbers", "warning"),
}
_PLACES = {"inbox": " in the inbox", "pane": " in the pane", "talkak": ""}


def look_of(item: Item) -> tuple[str, str, Tone]:
    """The name, icon and tone that an item is shown with."""
    return _LOOKS["risky" if item.risks else item.kind]


def origin_of(api: FeatureApi, item: Item) -> str:
    pane = api.model.pane_title(item.pane) if item.pane in api.model.panes else item.agent
    return " · ".join(filter(None, (api.model.project_name(item.project), pane)))


class RequestView(Box):
    def __init__(self, api: FeatureApi, shown: Item | Decision) -> None:
        super().__init__(gap=0)
        self._api, self._shown = api, shown
        self._item = item = shown.item if isinstance(shown, Decision) else shown
        self._armed = False
        self.unanswered = isinstance(shown, Item)
        self._forms = [QuestionForm(question, self._refresh, self._accept) for question in item.questions]
        self._reason = LineEdit("Reason for denying (optional)")
        self._reason.setMaxLength(MAX_ANSWER_CHARACTERS)
        self._reason.returnPressed.connect(self._deny)
        yes = {"permission": "Allow", "plan": "Accept plan", "question": "Send answer"}[item.kind]
        yes_key = "Shift+A" if item.risks else "A"
        self._yes = Button(
            yes, self._accept, "normal" if item.risks else "primary", icon="check", tip=f"{yes}   {yes_key}"
        )
        self._no = Button("Deny", self._deny, "primary" if item.risks else "danger", icon="x", tip="Deny   D, Enter")
        self._always = Button("Always allow", self._accept_always, icon="checks", tip="Always allow   L")
        self._scope, self._said = Text(tone="muted"), column(gap=4)
        self._offer = row(self._always, (self._scope, 1))
        self.keys = KeyHints(
            {
                yes_key: (yes.lower(), self._accept),
                "D": ("deny, then a reason and Enter", self._reason.setFocus),
                "L": ("", self._accept_always),
                "O": ("go to the pane", lambda: api.navigator.show_pane(item.pane)),
                **({"1 to 9": ("choose", None)} if self._forms else {}),
            }
        )
        if isinstance(shown, Decision):
            for form in self._forms:
                form.setEnabled(False)
            said = [shown.outcome.capitalize() + _PLACES[shown.by], shown.reason, *shown.answers]
            footer = row((Text(" · ".join(filter(None, said)), tone="muted"), 1))
        else:
            footer = row(*((self._no, self._yes) if item.risks else (self._yes, self._no)), (self._reason, 1))
            self.setFocusProxy(self._forms[0] if self._forms else self._reason)
            # Below the buttons, so that they do not move under the pointer when it arrives.
            last = ConversationGet(session=item.session, last=True, kinds=["prompt", "reply"], limit=1)
            api.bus.live(self, lambda: last, self._show_said, on=[RecordGrew], pace=1)
            QTimer.singleShot(ARMING_MILLISECONDS, self, lambda: self._arm(True))
        self._details = column(*self._detail(), gap=12)
        pinned = item.kind == "plan"  # a plan is often longer than the page
        body = column(*self._body(), None if pinned else footer, self._offer, self._said, STRETCH, gap=12, pad=PAD)
        self.add((Scroll(body), 1), row(footer, pad=(PAD, 8)) if pinned else None)
        self.add(self.keys if self.unanswered else None)
        self.offer_always(item.always if self.unanswered else "")
        if item.omitted and isinstance(shown, Item):
            api.bus.ask(InboxGet(id=item.id), self._show_whole, owner=self)
        self._refresh()

    def shows(self, shown: Item | Decision | None) -> bool:
        return (
            shown.id == self._item.id and isinstance(self._shown, Item)
            if isinstance(shown, Item)
            else shown == self._shown
        )

    def shortcut(self, event: QKeyEvent) -> bool:
        if isinstance(self._shown, Decision) or event.isAutoRepeat():
            return False
        if Qt.Key.Key_1 <= event.key() <= Qt.Key.Key_9 and self._forms and not event.modifiers():
            form = next((form for form in self._forms if form.multiple or not form.answer()), self._forms[-1])
            form.toggle(event.key() - Qt.Key.Key_1)
            return True
        return self.keys.run(event)

    def offer_always(self, words: str) -> None:
        """An agent's dialog may show the offer only a moment after the request has come."""
        self._scope.set(words and f"L: from now on, {visible(words)}")
        self._offer.setVisible(bool(words))

    def _show_said(self, found: Conversation) -> None:
        for entry in found.entries[-1:]:
            title = "What it said before" if entry.kind == "reply" else "Your last prompt"
            text = entry.text if len(entry.text) <= SAID_CHARACTERS else f"…{entry.text[-SAID_CHARACTERS:]}"
            self._said.replace(section(title), Text(text, tone="muted"))

    def _body(self) -> list[QWidget | None]:
        item, api = self._item, self._api
        name, icon, tone = look_of(item)
        to_pane = Button(
            "Go to pane", lambda: api.navigator.show_pane(item.pane), "ghost", icon="arrow-right", small=True
        )
        to_pane.setEnabled(item.pane in api.model.panes)
        risks = [row(Icon("warning", "danger"), (Text(visible(risk), "strong"), 1)) for risk in item.risks]
        return [
            row(Chip(name, tone, icon), (Label(origin_of(api, item), tone="muted"), 1), to_pane),
            BorderedBox(*risks, tone="danger") if risks else None,
            Text(visible(item.note)) if item.note else None,
            self._details if item.detail else None,
            *self._forms,
        ]

    def _show_whole(self, item: Item) -> None:
        self._item = item
        self._details.replace(*self._detail())
        self._refresh()

    def _detail(self) -> list[QWidget]:
        item, text = self._item, visible(self._item.detail)
        if item.syntax == "markdown" and not item.omitted and not _UNDRAWN.search(text):
            from talkak.ui.desktop.features.reader.prose import Prose, parts

            return [
                Prose(part) if isinstance(part, list) else CodeView(part.content.rstrip(), part.info, fit=TALLEST_LINES)
                for part in parts(text)
            ]
        place = {"shell": f"Runs in {short_path(item.cwd)}", "json": item.tool}.get(item.syntax, item.summary)
        language = {"shell": "bash", "diff": item.summary.rpartition(" ")[2]}.get(item.syntax, item.syntax)
        view = (DiffView if item.syntax == "diff" else CodeView)(fit=TALLEST_LINES)
        if any(len(word) > LONGEST_WORD for word in text.split(" ")):
            view.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        view.set(text, language)
        heading = row((Label(visible(place), "small", "faint", path=True), 1), CopyButton(lambda: item.detail))
        more = Text(f"It goes on out of sight: {len(item.detail):,} characters in all.", "small", "warning")
        more.hide()
        view.verticalScrollBar().rangeChanged.connect(lambda _, last: more.setVisible(last > 0))
        return [column(heading, view, more, gap=4)]

    def _arm(self, armed: bool) -> None:
        self._armed = armed
        self._refresh()

    def _refresh(self) -> None:
        self._yes.setEnabled(self._armed and not self._item.omitted and all(form.answer() for form in self._forms))
        self._no.setEnabled(self._armed)
        self._always.setEnabled(self._yes.isEnabled())

    def _accept(self) -> None:
        if self._yes.isEnabled():
            answers = [form.answer() for form in self._forms]
            self._send(InboxAnswer(id=self._item.id, answers=answers) if answers else InboxApprove(id=self._item.id))

    def _accept_always(self) -> None:
        if self._always.isEnabled() and self._always.isVisible():
            self._send(InboxApprove(id=self._item.id, always=True))

    def _deny(self) -> None:
        if self._no.isEnabled():
            self._send(InboxDeny(id=self._item.id, reason=self._reason.text()))

    def _send(self, request: Request[Decision]) -> None:
        def failed(error: TalkakError) -> None:
            self._api.complain(error)
            self.unanswered = True
            self._arm(True)

        self.unanswered = False
        self._arm(False)
        self._api.bus.ask(request, on_error=failed, owner=self)
