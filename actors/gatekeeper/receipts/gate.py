"""The end of a turn: issues the receipts, and decides whether the agent goes back."""

import time

from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.receipts.activity_feed import ActivityFeed
from talkak.actors.gatekeeper.receipts.assessments import Assessment, outcome
from talkak.actors.gatekeeper.receipts.bounce_text import assess, objection, quoted, summary_request
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.claims.find import find_claims
from talkak.actors.gatekeeper.receipts.evidence_store import EvidenceStore
from talkak.actors.gatekeeper.receipts.project_settings import ProjectSettings
from talkak.actors.gatekeeper.receipts.store import ReceiptStore
from talkak.actors.gatekeeper.receipts.turn_end import StopAnswer, TurnEnd
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.proto.message import new_id
from talkak.proto.messages.receipts import Receipt, ReceiptList, ReceiptsChanged

UNHEARD = "Talkak did not check this reply: it has heard no prompt or tool of this session. See `talkak doctor`."
FORGOTTEN = "Talkak did not check this reply: the session was forgotten, so it keeps no evidence of it."


class Gate:
    def __init__(
        self, actor: Actor, store: ReceiptStore, evidence: EvidenceStore, feed: ActivityFeed, projects: ProjectSettings
    ) -> None:
        self._actor, self._store, self._evidence, self._feed, self._projects = actor, store, evidence, feed, projects
        self._disputed: dict[str, list[Claim]] = {}  # by pane: what its agent was just sent back over

    async def check(self, stop: TurnEnd) -> StopAnswer:
        claims = find_claims(mask(stop.reply))
        await self._feed.reading.finish()
        if stop.session in self._feed.erased.sessions:
            return StopAnswer(note=FORGOTTEN if claims else "")
        changed_files = self._evidence.changed_files(stop.session)
        if changed_files is None:
            return StopAnswer(note=UNHEARD if claims else "")
        settings, tree = self._projects.settings(stop.project), self._projects.tree(stop.cwd)
        runs, changes = self._evidence.log(stop.session).runs, self._evidence.changes(tree, stop.session)
        assessments = assess(claims, runs, changes)
        disputed = self._disputed.pop(stop.pane, [])
        if stop.repeated:
            # An agent that runs the missing check need not repeat its claim to be cleared.
            unsaid = [
                claim for claim in disputed if claim.kind not in {assessment.claim.kind for assessment in assessments}
            ]
            assessments += [f for f in assess(unsaid, runs, changes) if f.verdict == "verified"]
        bounces = settings.bounce and not stop.repeated and stop.is_awaited()
        owes_card = changed_files and not stop.background and bounces and self._projects.wants_cards(stop.project)
        words = [objection(assessments) if bounces else "", summary_request(stop.reply) if owes_card else ""]
        if words[0]:
            self._disputed[stop.pane] = [assessment.claim for assessment in assessments if assessment.bounce]
        with transaction(self._store.database):
            issued = [_receipt(assessment, stop, tree, bounces) for assessment in assessments]
            saved = self._store.save([*self._replaced(stop, issued), *issued], time.time())
            if not stop.background:
                self._evidence.end_turn(stop.session)
        if saved:
            self._actor.publish(ReceiptsChanged(receipts=saved))
        return StopAnswer(send_back="\n".join(filter(None, words)))

    def _replaced(self, stop: TurnEnd, issued: list[Receipt]) -> list[Receipt]:
        """A new turn's claims replace the pane's badge; those after a bounce replace only their own kinds."""
        kinds = {receipt.kind for receipt in issued}
        shown = self._store.find(ReceiptList(pane=stop.pane, current=True)) if issued else []
        gone = (r for r in shown if r.kind in kinds or not stop.repeated or r.turn != stop.turn)
        return [receipt.model_copy(update={"current": False}) for receipt in gone]


def _receipt(assessment: Assessment, stop: TurnEnd, tree: str, bounces: bool) -> Receipt:
    run = assessment.run
    return Receipt(
        id=new_id("r") + new_id(""),
        project=stop.project,
        pane=stop.pane,
        agent=stop.agent,
        session=stop.session,
        turn=stop.turn,
        tree=tree,
        at=stop.at,
        kind=assessment.claim.kind,
        claim=quoted(assessment.claim),
        verdict=assessment.verdict,
        first_verdict=assessment.verdict,
        reason=assessment.reason,
        command=run.command if run else None,
        outcome=outcome(run) if run else "",
        ran_at=run.at if run else None,
        output=run.output if run else "",
        commit=run.check.commit if run and run.check else None,
        changed=list(assessment.changed),
        bounced=bounces and assessment.bounce,
    )
