"""What a model wrote, as a card and as notebook entries: masked, bounded, and forgiving of small slips in shape."""

from typing import Any, get_args

from talkak.actors.common.masking import mask
from talkak.actors.summary_runner.store import term_id
from talkak.proto.messages.cards import Card, CardContent, CardKind, Step, Term

HEADLINE_CHARACTERS, LINE_CHARACTERS, BODY_CHARACTERS, MAX_ITEMS = 160, 400, 2000, 20
_STEP_STATES: dict[str, Any] = {
    **dict.fromkeys(("done", "completed", "complete"), "done"),
    **dict.fromkeys(("now", "doing", "in_progress", "current"), "now"),
}


class Malformed(ValueError):
    pass


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def text_of(value: object, length: int = BODY_CHARACTERS) -> str:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        value = ": ".join(str(part) for part in parts if isinstance(part, str))
    return clip(mask("" if value is None else str(value)).strip(), length)


def line_of(value: object, length: int = LINE_CHARACTERS) -> str:
    return clip(" ".join(text_of(value).split()), length)


def card_content(fields: dict[str, Any]) -> CardContent:
    kind: Any = line_of(fields.get("kind")).lower()
    if kind not in get_args(CardKind):
        raise Malformed(f"its kind is not one of {', '.join(get_args(CardKind))}")
    if not (headline := line_of(fields.get("headline"), HEADLINE_CHARACTERS)):
        raise Malformed("it has no headline")
    return CardContent(
        kind=kind,
        headline=headline,
        body=text_of(fields.get("body")),
        changed=[line for item in _items(fields.get("changed")) if (line := line_of(item))],
        next=line_of(fields.get("next")),
        steps=[step for item in _items(fields.get("steps")) if (step := _step(item)).text],
        options=[line for item in _items(fields.get("options")) if (line := line_of(item))],
        recommendation=line_of(fields.get("recommendation")),
        term=line_of(fields.get("term"), HEADLINE_CHARACTERS),
    )


def terms_of(card: Card, fields: dict[str, Any]) -> list[Term]:
    """The term of a concept, and the correction that the directive's English part asks for."""
    found: list[dict[str, str]] = []
    if card.kind == "concept":
        found.append({"kind": "term", "text": card.term or card.headline, "note": card.body or card.headline})
    if isinstance(english := fields.get("english"), dict):
        original, natural, why = (text_of(english.get(key)) for key in ("original", "natural", "why"))
        if natural and natural != original:
            found.append({"kind": "correction", "text": natural, "original": original, "note": why})
    origin = {"at": card.at, "project": card.project, "session": card.session}
    return [Term.model_validate({"id": term_id(card.project, term["text"])} | origin | term) for term in found]


def _items(value: object) -> list[object]:
    return value[:MAX_ITEMS] if isinstance(value, list) else [value]


def _step(item: object) -> Step:
    if not isinstance(item, dict):
        return Step(text=line_of(item))
    state = line_of(item.get("state") or item.get("status")).lower()
    return Step(text=line_of(item.get("text") or item.get("step")), state=_STEP_STATES.get(state, "todo"))
