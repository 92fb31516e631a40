"""In: Stop hooks, `agent.activity`, `checkpoint.taken`, git refs, `record.forgotten`. Out: `receipt.changed`.

It owns receipts.sqlite. Evidence and the cursor into the activity are saved together, so a crash loses nothing.
"""

from talkak.actors.common.remasking import remask_models
from talkak.actors.gatekeeper.receipts.following import Following
from talkak.actors.gatekeeper.receipts.gate import Gate
from talkak.actors.gatekeeper.receipts.own_runs import OwnRuns
from talkak.actors.gatekeeper.receipts.project_settings import ProjectSettings
from talkak.actors.gatekeeper.receipts.runs.activity_feed import ActivityFeed
from talkak.actors.gatekeeper.receipts.runs.store import EvidenceStore
from talkak.actors.gatekeeper.receipts.store import ReceiptStore
from talkak.actors.gatekeeper.receipts.turn_end import StopGate
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto.messages.checks import CheckReceiptIssue
from talkak.proto.messages.receipts import ReceiptList, Receipts

LOOK_SECONDS = 1.5


def start(actor: Actor, workspace: WorkspaceMirror) -> StopGate:
    store = ReceiptStore(actor.store / "receipts.sqlite")
    remask_models(actor, "receipts", store.database, {"receipts": "receipt", "runs": "run", "bases": "basis"})
    evidence, projects = EvidenceStore(store), ProjectSettings(actor.home, workspace)
    feed = ActivityFeed(actor, store, evidence, projects)
    following = Following(actor, store, projects)

    async def list_receipts(request: ReceiptList) -> Receipts:
        known = await workspace.fresh() if request.current else workspace.current
        by_name = [{"project": project.id} for project in known.projects if project.name == request.project]
        open_panes = [pane.id for pane in known.panes] if request.current else None
        found = store.find(request.model_copy(update=by_name[0] if by_name else {}), open_panes)
        # A reader with a cursor gets each change later, and needs the revisions in order.
        return Receipts(receipts=found if request.after is not None else await following.as_of_now(found, LOOK_SECONDS))

    actor.serve(ReceiptList, list_receipts)
    actor.serve(CheckReceiptIssue, OwnRuns(actor, store, following, feed.erased).issue)
    return Gate(actor, store, evidence, feed, projects, following).check
