"""One question: its options, and a line for other words."""

from collections.abc import Callable
from functools import partial

from talkak.proto.messages.inbox import MAX_ANSWER_CHARACTERS, Question
from talkak.ui.desktop.kit.controls import LineEdit
from talkak.ui.desktop.kit.labels import Icon, Label, Text
from talkak.ui.desktop.kit.layout import BorderedBox, Box, column
from talkak.ui.text.visible import visible


class QuestionForm(Box):
    def __init__(self, question: Question, changed: Callable[[], object], submit: Callable[[], object]) -> None:
        super().__init__(Text(visible(question.text), "heading"), gap=6, pad=(0, 0, 0, 6))
        self.multiple = question.multiple
        self._question, self._changed = question, changed
        self._chosen: set[int] = set()
        self._cards: list[tuple[BorderedBox, Icon]] = []
        for index, option in enumerate(question.options):
            mark, more = (
                Icon(""),
                Text(visible(option.description), "small", "muted", selectable=False) if option.description else None,
            )
            words = column(Text(visible(option.label), "strong", selectable=False), more, gap=2)
            number = Label(str(index + 1), "small", "faint")
            card = BorderedBox(
                mark, (words, 1), number, on_click=partial(self.toggle, index), across=True, gap=10, pad=(12, 8)
            )
            self._cards.append((card, mark))
            self.add(card)
        self._own = LineEdit("Or in your own words" if question.options else "Your answer")
        self._own.setMaxLength(MAX_ANSWER_CHARACTERS // 2)
        self._own.textEdited.connect(self._typed)
        self._own.returnPressed.connect(submit)
        self.add(self._own)
        self.setFocusProxy(self._own)
        self._mark()

    def answer(self) -> str:
        labels = [self._question.options[index].label for index in sorted(self._chosen)]
        return ", ".join(filter(None, [*labels, self._own.text().strip()]))

    def toggle(self, index: int) -> None:
        if index < len(self._cards):
            self._chosen = self._chosen ^ {index} if self.multiple else {index}
            if not self.multiple:
                self._own.clear()
            self._mark()
            self._changed()

    def _typed(self) -> None:
        if not self.multiple:
            self._chosen = set()
        self._mark()
        self._changed()

    def _mark(self) -> None:
        shape = "square" if self.multiple else "circle"
        for index, (card, mark) in enumerate(self._cards):
            chosen = index in self._chosen
            card.set_tone("accent" if chosen else None)
            mark.set(f"check-{shape}-fill" if chosen else shape, "accent" if chosen else "faint")
