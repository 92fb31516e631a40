"""A card for a turn whose reply has no sound block, from what the agent said and did."""

import os
import re
from collections.abc import Sequence

from talkak.actors.common.blocks import without_blocks
from talkak.actors.summary_runner.cards.parse import MAX_ITEMS, line_of
from talkak.proto.messages.activity import Activity
from talkak.proto.messages.cards import CardContent

HEADLINE_CHARACTERS = 100
MAX_OPENING_LINES = 6
_FILLER = frozenset(
    [
        "a",
        "all",
        "alright",
        "and",
        "are",
        "been",
        "change",
        "changed",
        "changes",
        "complete",
        "completed",
        "did",
        "done",
        "everything",
        "finished",
        "fixed",
        "following",
        "good",
        "got",
        "great",
        "has",
        "have",
        "here",
        "i",
        "implemented",
        "is",
        "it",
        "ll",
        "made",
        "my",
        "now",
        "of",
        "ok",
        "okay",
        "overview",
        "perfect",
        "ready",
        "s",
        "set",
        "success",
        "successfully",
        "summary",
        "sure",
        "task",
        "that",
        "the",
        "this",
        "updated",
        "ve",
        "was",
        "what",
        "work",
        "you",
    ]
)
_CODE_FENCE = re.compile(r"^ *```.*?(?:^ *```|\Z)", re.MULTILINE | re.DOTALL)
_MARKUP = re.compile(r"^\s*(?:>|[-*+]\s|\d+[.)]\s)\s*|\*\*|`|\]\([^()\s]*\)|\[(?=[^\[\]]*\]\()")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_OPTION = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s")


def derive(reply: Activity, work: Sequence[Activity]) -> CardContent:
    """A card made from the reply and from `work`, the activity of its turn."""
    lines = [line for line in _CODE_FENCE.sub("", without_blocks(reply.text)).splitlines() if line.strip()]
    prose = [line for line in lines if not line.lstrip().startswith(("#", "|", "---"))] or lines
    paths = list(dict.fromkeys(_shown(path, reply.cwd) for step in work for path in step.paths))
    changed = paths if len(paths) <= MAX_ITEMS else [*paths[: MAX_ITEMS - 1], f"and {len(paths) - MAX_ITEMS + 1} more"]
    # A command in the background is told twice: when it is left running, and when it ends.
    body = _commands(list({step.tool_id or step.number: step for step in work if step.kind == "command"}.values()))
    options: list[str] = []
    while len(prose) > len(options) + 1 and _OPTION.match(prose[-1 - len(options)]):
        options.insert(0, prose[-1 - len(options)])
    closing = _sentences(prose[-1 - len(options)])[-1] if prose else ""
    if closing.endswith(("?", "？")) and not paths:
        choices = [line_of(_MARKUP.sub("", option)) for option in options[:MAX_ITEMS]]
        return CardContent(kind="question", headline=line_of(closing, HEADLINE_CHARACTERS), options=choices, body=body)
    said = [sentence for line in prose[:MAX_OPENING_LINES] for sentence in _sentences(line)]
    asked = next((step.text.strip().partition("\n")[0] for step in work if step.kind == "prompt"), "")
    subject = next((sentence for sentence in said if _names_subject(sentence)), "")
    about = f"Changed {', '.join(paths[:3])}" if paths else asked and f"Answered: {asked}"
    headline = line_of(subject or (said and about) or " ".join(said[:2]), HEADLINE_CHARACTERS)
    return CardContent(
        kind="recap" if paths or body else "note",
        headline=headline or "Finished without a reply",
        changed=changed,
        body=body,
        next=line_of(closing) if closing.endswith(("?", "？")) else "",
    )


def _names_subject(sentence: str) -> bool:
    """False for "Done.", and for "Summary of changes:", which only leads up to what follows."""
    return any(word not in _FILLER for word in re.findall(r"\w+", sentence.lower()))


def _sentences(line: str) -> list[str]:
    return [part for part in _SENTENCE_END.split(_MARKUP.sub("", line[:2000]).strip("# ")) if part] or [""]


def _shown(path: str, cwd: str) -> str:
    return line_of(path.removeprefix(cwd.rstrip(os.sep) + os.sep))


def _commands(commands: Sequence[Activity]) -> str:
    if not commands:
        return ""
    failed, last = sum(bool(command.exit_code) for command in commands), commands[-1]
    count = f"Ran {len(commands)} command{'s' if len(commands) > 1 else ''}{f', {failed} failed' if failed else ''}"
    outcome = "" if last.exit_code is None else f" (exit {last.exit_code})"
    return f"{count}. Last: {line_of(last.text, 120)}{outcome}"
