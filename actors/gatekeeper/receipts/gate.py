"""The end of a turn: issues the receipts, and decides whether the agent goes back."""

import time

from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.claims.find import find_claims
from talkak.actors.gatekeeper.receipts.findings import Finding, outcome
from talkak.actors.gatekeeper.receipts.intake import Intake
from talkak.actors.gatekeeper.receipts.ledger import Ledger
from talkak.actors.gatekeeper.receipts.places import Places
from talkak.actors.gatekeeper.receipts.ruling import findings_for, objection, quoted, summary_request
from talkak.actors.gatekeeper.receipts.store import Store
from talkak.actors.gatekeeper.stop import Stop, StopAnswer
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.proto.message import new_id
from talkak.proto.messages.receipts import Receipt, ReceiptList, ReceiptsChanged

HEARD_WITHIN_SECONDS = 2  # the hook has let the reply through by then
UNHEARD = "Talkak did not check this reply: it has heard no prompt or tool of this session. See `talkak doctor`."
FORGOTTEN = "Talkak did not check this reply: the session was forgotten, so it keeps no evidence of it."


class Gate:
    def __init__(self, actor: Actor, store: Store, ledger: Ledger, intake: Intake, places: Places) -> None:
        self._actor, self._store, self._ledger, self._intake, self._places = actor, store, ledger, intake, places
        self._disputed: dict[str, list[Claim]] = {}  # by pane: what its agent was just sent back over

    async def check(self, stop: Stop) -> StopAnswer:
        claims = find_claims(mask(stop.reply))
        await self._intake.reading.finish()
        if stop.session in self._intake.erased.sessions:
            return StopAnswer(note=FORGOTTEN if claims else "")
        changed_files = self._ledger.changed_files(stop.session)
        if changed_files is None:
            return StopAnswer(note=UNHEARD if claims else "")
        settings, tree = self._places.settings(stop.project), self._places.tree(stop.cwd)
        findings = findings_for(claims, self._ledger, stop.session, tree)
        disputed = self._disputed.pop(stop.pane, [])
        if stop.repeated:
            # An agent that runs the missing check need not repeat its claim to be cleared.
            unsaid = [claim for claim in disputed if claim.kind not in {finding.claim.kind for finding in findings}]
            findings += [f for f in findings_for(unsaid, self._ledger, stop.session, tree) if f.verdict == "verified"]
        bounces = settings.bounce and not stop.repeated and time.time() - stop.at < HEARD_WITHIN_SECONDS
        owes_card = changed_files and not stop.background and bounces and self._places.wants_cards(stop.project)
        words = [objection(findings) if bounces else "", summary_request(stop.reply) if owes_card else ""]
        if words[0]:
            self._disputed[stop.pane] = [finding.claim for finding in findings if finding.verdict != "verified"]
        with transaction(self._store.database):
            issued = [_receipt(finding, stop, tree, bounces) for finding in findings]
            saved = self._store.save([*self._replaced(stop, issued), *issued], time.time())
            if not stop.background:
                self._ledger.end_turn(stop.session)
        if saved:
            self._actor.publish(ReceiptsChanged(receipts=saved))
        return StopAnswer(send_back="\n".join(filter(None, words)))

    def _replaced(self, stop: Stop, issued: list[Receipt]) -> list[Receipt]:
        """A new turn's claims replace the pane's badge; those after a bounce replace only their own kinds."""
        kinds = {receipt.kind for receipt in issued}
        shown = self._store.find(ReceiptList(pane=stop.pane, current=True)) if issued else []
        gone = (r for r in shown if r.kind in kinds or not stop.repeated or r.turn != stop.turn)
        return [receipt.model_copy(update={"current": False}) for receipt in gone]


def _receipt(finding: Finding, stop: Stop, tree: str, bounces: bool) -> Receipt:
    run = finding.run
    return Receipt(
        id=new_id("r") + new_id(""),
        project=stop.project,
        pane=stop.pane,
        agent=stop.agent,
        session=stop.session,
        turn=stop.turn,
        tree=tree,
        at=stop.at,
        kind=finding.claim.kind,
        claim=quoted(finding.claim),
        verdict=finding.verdict,
        first_verdict=finding.verdict,
        reason=finding.reason,
        command=run.command if run else None,
        outcome=outcome(run) if run else "",
        ran_at=run.at if run else None,
        output=run.output if run else "",
        commit=run.check.commit if run and run.check else None,
        changed=list(finding.changed),
        bounced=bounces and finding.verdict != "verified",
    )
