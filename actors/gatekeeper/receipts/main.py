"""In: Stop hooks, `agent.activity`, `record.forgotten`. Out: `receipt.changed`. Owns receipts.sqlite.

Evidence and the cursor into the activity are saved together, so a crash loses and doubles nothing.
"""

import asyncio
import contextlib

from talkak.actors.common.remasking import remask_models
from talkak.actors.gatekeeper.receipts.gate import Gate
from talkak.actors.gatekeeper.receipts.intake import Intake
from talkak.actors.gatekeeper.receipts.ledger import Ledger
from talkak.actors.gatekeeper.receipts.places import Places
from talkak.actors.gatekeeper.receipts.store import Store
from talkak.actors.gatekeeper.stop import StopGate
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.mirror import WorkspaceMirror
from talkak.proto.errors import Unavailable
from talkak.proto.messages.receipts import ReceiptList, Receipts

CATCH_UP_SECONDS = 0.5


def start(actor: Actor, workspace: WorkspaceMirror) -> StopGate:
    store = Store(actor.store / "receipts.sqlite")
    remask_models(actor, "receipts", store.database, {"receipts": "receipt", "runs": "run"})
    ledger, places = Ledger(store), Places(actor.home, workspace)
    intake = Intake(actor, store, ledger, places)

    async def list_receipts(request: ReceiptList) -> Receipts:
        # An edit of a moment ago should show as stale, but the list does not depend on hook_tailer.
        with contextlib.suppress(TimeoutError, Unavailable):
            await asyncio.wait_for(intake.reading.finish(), CATCH_UP_SECONDS)
        known = await workspace.fresh() if request.current else workspace.current
        by_name = [{"project": project.id} for project in known.projects if project.name == request.project]
        open_panes = [pane.id for pane in known.panes] if request.current else None
        return Receipts(receipts=store.find(request.model_copy(update=by_name[0] if by_name else {}), open_panes))

    actor.serve(ReceiptList, list_receipts)
    return Gate(actor, store, ledger, intake, places).check
