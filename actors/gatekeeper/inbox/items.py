"""An agent's request as the user sees it: masked, and of a bounded size."""

import re
from collections.abc import Sequence

from talkak.actors.agents.asking import Ask
from talkak.actors.common.masking import mask, mask_command
from talkak.actors.gatekeeper.hooks.call import HookInvocation
from talkak.proto.errors import Invalid
from talkak.proto.messages.inbox import MAX_DETAIL_CHARACTERS, Item, Option, Question

MAX_LISTED_CHARACTERS, MAX_SUMMARY_CHARACTERS = 100_000, 300


def make_item(call: HookInvocation, ask: Ask, project: str, risks: Sequence[str], held: bool) -> Item:
    masked = mask_command if ask.syntax == "shell" else mask
    lines = (re.sub(r"[ \t]+", " ", line).strip(" ") for line in masked(ask.summary).split("\n"))
    summary = " ⏎ ".join(filter(None, lines))
    detail = masked(ask.detail)
    return Item(
        id=call.id,
        project=project,
        pane=call.pane,
        agent=call.agent,
        session=call.event.session,
        subagent=call.event.subagent,
        at=call.at,
        kind=ask.kind,
        summary=summary if len(summary) <= MAX_SUMMARY_CHARACTERS else summary[: MAX_SUMMARY_CHARACTERS - 1] + "…",
        tool=ask.tool,
        cwd=mask(call.cwd),
        detail=_cut(detail, MAX_DETAIL_CHARACTERS),
        omitted=max(0, len(detail) - MAX_DETAIL_CHARACTERS),
        syntax=ask.syntax,
        note=_bounded(ask.note),
        always="" if risks else _bounded(ask.always),
        risks=[_bounded(risk) for risk in risks],
        questions=[_masked(question) for question in ask.questions],
        held=held,
        files={mask(path): mask(stamp) for path, stamp in ask.files.items()},
    )


def shortened(item: Item) -> Item:
    """The item with less of its detail, for lists and decisions, where many items travel in one message."""
    if len(item.detail) <= MAX_LISTED_CHARACTERS:
        return item
    length = MAX_DETAIL_CHARACTERS + item.omitted if item.omitted else len(item.detail)
    detail = _cut(item.detail, MAX_LISTED_CHARACTERS, length)
    return item.model_copy(update={"detail": detail, "omitted": length - MAX_LISTED_CHARACTERS})


def resolve_answers(item: Item, answers: Sequence[str]) -> list[str]:
    """Each answer with an option's number, or its label in any case, replaced by the label."""
    if len(answers) != len(item.questions) or not all(answer.strip() for answer in answers):
        raise Invalid(f"{item.id} needs {len(item.questions)} answer(s), one for each question. See `talkak inbox`.")
    return [_resolved(question, answer.strip()) for question, answer in zip(item.questions, answers, strict=True)]


def _resolved(question: Question, answer: str) -> str:
    labels = {str(number): option.label for number, option in enumerate(question.options, 1)}
    labels |= {option.label.casefold(): option.label for option in question.options}
    parts = [part.strip().casefold() for part in answer.split(",")]
    if answer.casefold() not in labels and question.multiple and all(part in labels for part in parts):
        return ", ".join(labels[part] for part in parts)
    return labels.get(answer.casefold(), answer)


def _masked(question: Question) -> Question:
    options = [Option(label=_bounded(one.label), description=_bounded(one.description)) for one in question.options]
    return Question(text=_bounded(question.text), options=options, multiple=question.multiple)


def _bounded(text: str) -> str:
    return _cut(mask(text), MAX_LISTED_CHARACTERS)


def _cut(text: str, limit: int, whole_length: int = 0) -> str:
    if len(text) <= limit:
        return text
    omitted, half = (whole_length or len(text)) - limit, limit // 2
    return f"{text[:half]}\n[{omitted:,} characters are not shown]\n{text[-half:]}"
