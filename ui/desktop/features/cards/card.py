"""One card, drawn in the way of its kind."""

import time
from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from talkak.proto.messages.cards import Card, CardKind
from talkak.ui.desktop.kit.labels import Chip, Icon, Label, Meter, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Divider, Item, column, row
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.moments import moment

LOOKS: dict[CardKind, tuple[str, Tone]] = {
    "recap": ("flag", "success"),
    "plan": ("list-numbers", "info"),
    "question": ("question", "warning"),
    "concept": ("lightbulb", "special"),
    "note": ("note", "muted"),
}
_STEPS: dict[str, tuple[str, Tone, Tone]] = {
    "done": ("check-circle-fill", "success", "faint"),
    "now": ("arrow-circle-right-fill", "info", "text"),
    "todo": ("circle", "faint", "muted"),
}


class CardView(BorderedBox):
    """With `answer`, a click on an option of a question sends it."""

    def __init__(self, card: Card, answer: Callable[[str], object] | None = None) -> None:
        icon, tone = LOOKS[card.kind]
        source = {
            "derived": lambda: Chip("Derived", tip=f"{card.problem} Talkak made this card from what the agent did."),
            "summary": lambda: Chip("Summary", "accent", tip="Of the whole session, by your own agent CLI."),
        }.get(card.source)
        when = Label(moment(card.at, time.time()), "small", "faint")
        head = row(
            Icon(icon, tone, 14), Label(card.kind.title(), "caption", tone), STRETCH, source and source(), when, gap=6
        )
        super().__init__(head, tone="warning" if answer and card.kind == "question" else None, gap=7)
        self.card = card
        if card.kind == "concept" and card.term:
            self.add(
                Text(card.term, "title"), Text(card.headline, tone="muted"), Text(card.body) if card.body else None
            )
        else:
            self.add(Text(card.headline, "heading"), Text(card.body, tone="muted") if card.body else None)
        self.add(*(_bullet("git-diff", "faint", Text(change)) for change in card.changed))
        self.add(*_steps(card), *_options(card, answer))
        if card.recommendation:
            self.add(_bullet("star-fill", "warning", Text(f"Recommended: {card.recommendation}")))
        if card.next:
            self.add(Divider(), _bullet("arrow-right", "accent", Text(f"Next: {card.next}")))


def _bullet(icon: str, tone: Tone, text: QWidget) -> QWidget:
    return row(column(Icon(icon, tone, 14), STRETCH, gap=0), (text, 1))


def _steps(card: Card) -> list[Item]:
    if not card.steps:
        return []
    done = sum(step.state == "done" for step in card.steps)
    progress = row(Meter(done / len(card.steps), "info"), Label(f"{done} of {len(card.steps)}", "small", "faint"))
    looks = [(step.text, *_STEPS[step.state]) for step in card.steps]
    return [progress, *(_bullet(icon, tone, Text(text, tone=ink)) for text, icon, tone, ink in looks)]


def _options(card: Card, answer: Callable[[str], object] | None) -> list[Item]:
    def option(number: int, text: str) -> QWidget:
        words = (Text(text, selectable=not answer), 1)
        choose = (lambda: answer(text)) if answer else None
        return BorderedBox(Label(str(number), "strong", "faint"), words, on_click=choose, across=True, pad=(10, 7))

    return [option(number, text) for number, text in enumerate(card.options, 1)]
