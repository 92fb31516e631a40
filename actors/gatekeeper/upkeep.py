"""Repairing and erasing the gatekeeper's stores."""

from talkak.actors.gatekeeper.inbox import store
from talkak.actors.gatekeeper.receipts import store as receipts
from talkak.actors.runtime.upkeep import DatabaseKind, Upkeep

UPKEEP = Upkeep(
    [
        DatabaseKind("inbox.sqlite", [store.SCHEMA], store.erase_rows),
        DatabaseKind("receipts.sqlite", receipts.MIGRATIONS, receipts.erase_rows),
    ]
)
