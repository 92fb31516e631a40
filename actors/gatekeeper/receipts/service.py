"""In: Stop hooks, `agent.activity`, `record.forgotten`. Out: `receipt.changed`. Owns receipts.sqlite.

Evidence and the cursor into the activity are saved together, so a crash loses and doubles nothing.
"""

import asyncio
import contextlib

from talkak.actors.common.remasking import remask_models
from talkak.actors.gatekeeper.receipts.activity_feed import ActivityFeed
from talkak.actors.gatekeeper.receipts.evidence_store import EvidenceStore
from talkak.actors.gatekeeper.receipts.gate import Gate
from talkak.actors.gatekeeper.receipts.project_settings import ProjectSettings
from talkak.actors.gatekeeper.receipts.store import ReceiptStore
from talkak.actors.gatekeeper.receipts.turn_end import StopGate
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto.errors import Unavailable
from talkak.proto.messages.receipts import ReceiptList, Receipts

CATCH_UP_SECONDS = 0.5


def start(actor: Actor, workspace: WorkspaceMirror) -> StopGate:
    store = ReceiptStore(actor.store / "receipts.sqlite")
    remask_models(actor, "receipts", store.database, {"receipts": "receipt", "runs": "run"})
    evidence, projects = EvidenceStore(store), ProjectSettings(actor.home, workspace)
    feed = ActivityFeed(actor, store, evidence, projects)

    async def list_receipts(request: ReceiptList) -> Receipts:
        # An edit of a moment ago should show as stale, but the list does not depend on hook_tailer.
        with contextlib.suppress(TimeoutError, Unavailable):
            await asyncio.wait_for(feed.reading.finish(), CATCH_UP_SECONDS)
        known = await workspace.fresh() if request.current else workspace.current
        by_name = [{"project": project.id} for project in known.projects if project.name == request.project]
        open_panes = [pane.id for pane in known.panes] if request.current else None
        return Receipts(receipts=store.find(request.model_copy(update=by_name[0] if by_name else {}), open_panes))

    actor.serve(ReceiptList, list_receipts)
    return Gate(actor, store, evidence, feed, projects).check
