"""The short wording of receipts."""

from collections.abc import Sequence

from talkak.proto.messages.receipts import Receipt

_WORST_FIRST = ("contradicted", "unsupported", "stale", "verified")


def rank(receipt: Receipt) -> tuple[int, bool]:
    """The worst sorts first."""
    return _WORST_FIRST.index(receipt.verdict), not receipt.weakened


def worst(receipts: Sequence[Receipt]) -> Receipt:
    return min(receipts, key=rank)


def is_weakened(receipt: Receipt) -> bool:
    """True for a pass that must not be shown as a plain one."""
    return receipt.verdict == "verified" and bool(receipt.weakened)


def verdict_words(receipt: Receipt) -> str:
    if not is_weakened(receipt):
        return receipt.verdict
    skipped = all("Newly skipped" in line for line in receipt.weakened)
    return f"verified, failing test {'skipped' if skipped else 'deleted'}"


def receipt_title(receipt: Receipt) -> str:
    return f"{receipt.kind.capitalize()} {verdict_words(receipt)}"
