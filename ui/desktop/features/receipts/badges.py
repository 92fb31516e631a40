"""Keeps the badge of every pane current."""

from collections.abc import Sequence

from PySide6.QtCore import QObject

from talkak.proto.messages.receipts import Receipt, ReceiptList, Receipts, ReceiptsChanged
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.indicators import Badge
from talkak.ui.desktop.kit import theme

ICONS = {
    "verified": "shield-check",
    "contradicted": "shield-slash",
    "stale": "clock-counter-clockwise",
    "unsupported": "shield-warning",
}
_WORST_FIRST = ("contradicted", "unsupported", "stale", "verified")


class Badges(QObject):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(api)
        self._api = api
        self._badged: set[str] = set()
        api.bus.live(self, lambda: ReceiptList(current=True, limit=2000), self._show, on=[ReceiptsChanged])

    def _show(self, reply: Receipts) -> None:
        by_pane: dict[str, list[Receipt]] = {}
        for receipt in reply.receipts:
            by_pane.setdefault(receipt.pane, []).append(receipt)
        for pane in self._badged | by_pane.keys():
            self._api.indicators.set_badge(pane, "receipt", _badge(by_pane[pane]) if pane in by_pane else None)
        self._badged = set(by_pane)


def worst(receipts: Sequence[Receipt]) -> Receipt:
    return min(receipts, key=lambda receipt: _WORST_FIRST.index(receipt.verdict))


def _badge(receipts: Sequence[Receipt]) -> Badge:
    verdict = worst(receipts).verdict
    kinds = ", ".join(dict.fromkeys(receipt.kind for receipt in receipts if receipt.verdict == verdict))
    return Badge(
        f"{kinds.capitalize()} {verdict}",
        theme.VERDICT_TONES[verdict],
        ICONS[verdict],
        tip="\n".join(f"{receipt.kind.capitalize()} {receipt.verdict}: {receipt.reason}" for receipt in receipts),
        command="receipts.open",
        order=30,
        in_sidebar=verdict in ("contradicted", "unsupported"),
    )
