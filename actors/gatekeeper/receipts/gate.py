"""The end of a turn: issues the receipts, and decides whether the agent goes back."""

import time

from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.receipts.basis import with_weakened
from talkak.actors.gatekeeper.receipts.bounce_text import objection, quoted, summary_request
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.claims.find import find_claims
from talkak.actors.gatekeeper.receipts.following import Following
from talkak.actors.gatekeeper.receipts.project_settings import ProjectSettings
from talkak.actors.gatekeeper.receipts.runs.activity_feed import ActivityFeed
from talkak.actors.gatekeeper.receipts.runs.store import EvidenceStore
from talkak.actors.gatekeeper.receipts.store import ReceiptStore
from talkak.actors.gatekeeper.receipts.turn_end import StopAnswer, TurnEnd
from talkak.actors.gatekeeper.receipts.verdicts.assessments import outcome
from talkak.actors.gatekeeper.receipts.weighing import Finding, Weighing
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.proto.message import new_id
from talkak.proto.messages.receipts import Receipt, ReceiptList, ReceiptsChanged

UNHEARD = "Talkak did not check this reply: it has heard no prompt or tool of this session. See `talkak doctor`."
FORGOTTEN = "Talkak did not check this reply: the session was forgotten, so it keeps no evidence of it."


class Gate:
    def __init__(
        self,
        actor: Actor,
        store: ReceiptStore,
        evidence: EvidenceStore,
        feed: ActivityFeed,
        projects: ProjectSettings,
        following: Following,
    ) -> None:
        self._actor, self._store, self._evidence, self._feed, self._projects = actor, store, evidence, feed, projects
        self._following = following
        self._disputed: dict[str, list[Claim]] = {}  # by pane: what its agent was just sent back over

    async def check(self, stop: TurnEnd) -> StopAnswer:
        claims = find_claims(mask(stop.reply))
        await self._feed.reading.finish()
        if stop.session in self._feed.erased.sessions:
            return StopAnswer(note=FORGOTTEN if claims else "")
        if not (state := self._evidence.state(stop.session)):
            return StopAnswer(note=UNHEARD if claims else "")
        settings = self._projects.settings(stop.project)
        disputed = self._disputed.pop(stop.pane, [])
        disputed = disputed if stop.repeated else []
        weighing = Weighing(self._actor, self._evidence, await self._projects.granted_once_known(), stop, state)
        await weighing.look([*claims, *disputed])
        findings = await weighing.findings(claims)
        # An agent that runs the missing check need not repeat its claim to be cleared.
        unsaid = [claim for claim in disputed if claim.kind not in {f.assessment.claim.kind for f in findings}]
        findings += [f for f in await weighing.findings(unsaid) if f.assessment.verdict == "verified"]
        if self._feed.erased.covers(stop.session, stop.project, stop.at):
            return StopAnswer(note=FORGOTTEN if claims else "")
        assessments, changed_files = [finding.assessment for finding in findings], weighing.changed_files
        bounces = settings.bounce and not stop.repeated and stop.is_awaited()
        owes_card = changed_files and not stop.background and bounces and self._projects.wants_cards(stop.project)
        words = [objection(assessments) if bounces else "", summary_request(stop.reply) if owes_card else ""]
        if words[0]:
            self._disputed[stop.pane] = [assessment.claim for assessment in assessments if assessment.bounce]
        with transaction(self._store.database):
            issued = [_receipt(finding, stop, bounces) for finding in findings]
            saved = self._store.save([*self._replaced(stop, issued), *issued], time.time())
            for receipt, finding in zip(issued, findings, strict=True):
                if finding.basis:
                    self._store.follow(receipt, finding.basis)
            if not stop.background:
                self._evidence.end_turn(stop.session)
        if saved:
            self._actor.publish(ReceiptsChanged(receipts=saved))
        for tree in {finding.tree for finding in findings if finding.basis}:
            self._following.wake(tree)  # a file may have changed since it was compared
        return StopAnswer(send_back="\n".join(filter(None, words)))

    def _replaced(self, stop: TurnEnd, issued: list[Receipt]) -> list[Receipt]:
        """A new turn's claims replace the pane's badge; those after a bounce replace only their own kinds."""
        kinds = {receipt.kind for receipt in issued}
        shown = self._store.find(ReceiptList(pane=stop.pane, current=True)) if issued else []
        # What Talkak saw for itself on these very files is not hidden by an agent's words.
        shown = [r for r in shown if r.ran_by != "talkak" or r.verdict not in ("verified", "contradicted")]
        gone = (r for r in shown if r.kind in kinds or not stop.repeated or r.turn != stop.turn)
        return [receipt.model_copy(update={"current": False}) for receipt in gone]


def _receipt(finding: Finding, stop: TurnEnd, bounces: bool) -> Receipt:
    assessment, run, weakened = finding.assessment, finding.assessment.run, list(finding.weakened)
    commit = finding.basis and finding.basis.commit[:7]
    return Receipt(
        id=new_id("r") + new_id(""),
        project=stop.project,
        pane=stop.pane,
        agent=stop.agent,
        session=stop.session,
        turn=stop.turn,
        tree=finding.tree,
        at=stop.at,
        kind=assessment.claim.kind,
        claim=quoted(assessment.claim),
        verdict=assessment.verdict,
        first_verdict=assessment.verdict,
        reason=mask(with_weakened(assessment.reason, weakened)),
        command=run.command if run else None,
        outcome=outcome(run) if run else "",
        ran_at=run.at if run else None,
        output=run.output if run else "",
        commit=commit or (run.check.commit if run and run.check else None),
        changed=list(map(mask, assessment.changed)),
        weakened=weakened,
        bounced=bounces and assessment.bounce,
    )
