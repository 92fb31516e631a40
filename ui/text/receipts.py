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
    return f"verified, {_loss(receipt)}" if is_weakened(receipt) else receipt.verdict


def receipt_title(receipt: Receipt) -> str:
    """Short enough for a badge."""
    return (_loss(receipt) if is_weakened(receipt) else f"{receipt.kind} {plain_verdict(receipt)}").capitalize()


def plain_verdict(receipt: Receipt) -> str:
    if receipt.verdict != "unsupported":
        return verdict_words(receipt)
    return "not proven" if receipt.command or receipt.kind in ("commit", "push") else "not run"


def _loss(receipt: Receipt) -> str:
    return f"failing test {'skipped' if all('Newly skipped' in line for line in receipt.weakened) else 'deleted'}"
