"""The text of a pull request. Talkak keeps one marked part of it up to date, and the rest is the user's."""

import re
from collections.abc import Sequence
from pathlib import Path

from talkak.actors.tasks.outside_text import plain_line
from talkak.proto.messages.receipts import Receipt

MAX_RECEIPTS = 20
MAX_QUOTED_CHARACTERS = 300
_BEGIN, _END = "<!-- talkak receipts -->", "<!-- /talkak receipts -->"


def receipts_part(receipts: Sequence[Receipt], commit: str, root: str) -> str:
    shown = [receipt for receipt in receipts if receipt.kind not in ("commit", "push")]
    lines = [_line(receipt, root) for receipt in sorted(shown, key=lambda r: r.verdict == "verified")[:MAX_RECEIPTS]]
    told = "\n".join(lines) or "There are none: Talkak has verified nothing about this work."
    return f"{_BEGIN}\n### Receipts\n\nAs Talkak judged them when it pushed {commit}.\n\n{told}\n{_END}"


def with_receipts(body: str, part: str) -> str:
    """A text that lacks the marks, because the user took them out or wrote it all, stays as it is."""
    return re.sub(f"(?s){_BEGIN}.*{_END}", lambda _: part, body)


def _line(receipt: Receipt, root: str) -> str:
    def code(text: str) -> str:
        """In a code span, a text notifies nobody, closes no issue and draws nothing."""
        line = plain_line(text).replace(root, ".").replace(f"{Path.home()}/", "~/")
        return f"`{line.replace('`', chr(39)).replace('<!--', '<! --')[:MAX_QUOTED_CHARACTERS]}`"

    weakened = ", but with weakened tests" if receipt.weakened else ""
    details = {"Ran": receipt.command, "Result": receipt.outcome, "Reason": receipt.reason}
    lines = [f"- **{receipt.kind.capitalize()} {receipt.verdict}{weakened}:** {code(receipt.claim)}"]
    lines += [f"  - {label}: {code(text)}" for label, text in details.items() if text]
    return "\n".join([*lines, *(f"  - Weakened: {code(text)}" for text in receipt.weakened[:3])])
