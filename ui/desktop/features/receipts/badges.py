"""Keeps the badge of every pane current."""

from collections.abc import Sequence

from PySide6.QtCore import QObject

from talkak.proto.messages.receipts import Receipt, ReceiptList, Receipts, ReceiptsChanged
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.indicators import Badge
from talkak.ui.desktop.kit import theme
from talkak.ui.text.receipts import is_weakened, plain_verdict, receipt_title, worst

_ICONS = {
    "verified": "shield-check",
    "contradicted": "shield-slash",
    "stale": "clock-counter-clockwise",
    "unsupported": "shield-warning",
}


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


def look(receipt: Receipt) -> tuple[theme.Tone, str]:
    """Its tone and its icon."""
    if is_weakened(receipt):
        return "warning", "warning"
    return theme.VERDICT_TONES[receipt.verdict], _ICONS[receipt.verdict]


def _badge(receipts: Sequence[Receipt]) -> Badge:
    shown = worst(sorted(receipts, key=lambda receipt: receipt.ran_by != "talkak"))
    kinds = ", ".join(dict.fromkeys(r.kind for r in receipts if (r.verdict, r.ran_by) == (shown.verdict, shown.ran_by)))
    own = " by Talkak" if shown.ran_by == "talkak" and shown.verdict == "verified" else ""
    return Badge(
        receipt_title(shown) if is_weakened(shown) else f"{kinds.capitalize()} {plain_verdict(shown)}{own}",
        *look(shown),
        tip="\n".join(f"{receipt_title(receipt)}: {receipt.reason}" for receipt in receipts),
        command="receipts.open",
        order=30,
        in_sidebar=shown.verdict in ("contradicted", "unsupported") or is_weakened(shown),
    )
