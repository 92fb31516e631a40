"""In: Stop hooks, `agent.activity`, `record.forgotten`. Out: `receipt.changed`. Owns receipts.sqlite.

Evidence and the cursor into the activity are saved together, so a crash loses and doubles nothing.
"""

from talkak.actors.gatekeeper.receipts.gate import Gate
from talkak.actors.gatekeeper.receipts.intake import Intake
from talkak.actors.gatekeeper.receipts.ledger import Ledger
from talkak.actors.gatekeeper.receipts.places import Places
from talkak.actors.gatekeeper.receipts.store import Store
from talkak.actors.gatekeeper.stop import StopGate
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.mirror import WorkspaceMirror
from talkak.proto.messages.actor import Backlog, CatchUp
from talkak.proto.messages.receipts import ReceiptList, Receipts


def start(actor: Actor, workspace: WorkspaceMirror) -> StopGate:
    store = Store(actor.store / "receipts.sqlite")
    ledger, places = Ledger(store), Places(actor.home, workspace)
    intake = Intake(actor, store, ledger, places)

    def list_receipts(request: ReceiptList) -> Receipts:
        known = [p.id for p in workspace.current.projects if p.name == request.project]
        return Receipts(receipts=store.find(request.model_copy(update={"project": known[0]}) if known else request))

    async def catch_up(_: CatchUp) -> Backlog:
        await intake.reading.finish()
        return Backlog()

    actor.serve(ReceiptList, list_receipts)
    actor.serve(CatchUp, catch_up)
    return Gate(actor, store, ledger, intake, places).check
