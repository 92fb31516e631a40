"""Receipts for the checks that Talkak ran itself, in the tasks actor."""

import time

from talkak.actors.common.checks.runners import Runner
from talkak.actors.common.checks.runs import CheckRun
from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.receipts.basis import Basis
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.files.content_changes import ContentChanges, compare, during
from talkak.actors.gatekeeper.receipts.files.relevant_files import is_output, is_scratch_code, matters
from talkak.actors.gatekeeper.receipts.following import Following
from talkak.actors.gatekeeper.receipts.runs.reading import Moment, Run, tail
from talkak.actors.gatekeeper.receipts.store import ReceiptStore
from talkak.actors.gatekeeper.receipts.verdicts.assessments import KEPT_FILES, listed, named
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.actors.runtime.erasures import Erased
from talkak.proto.errors import Refused
from talkak.proto.messages.checks import CheckEvidence, CheckEvidenceGet, CheckReceiptIssue, EarnedReceipt
from talkak.proto.messages.receipts import Receipt, ReceiptList, ReceiptsChanged, Verdict

PATIENCE_SECONDS = 60
CLAIM = "The project's check, run by Talkak"
_VERDICTS: dict[str, Verdict] = {"passed": "verified", "failed": "contradicted"}


class OwnRuns:
    def __init__(self, actor: Actor, store: ReceiptStore, following: Following, erased: Erased) -> None:
        self._actor, self._store, self._following, self._erased = actor, store, following, erased

    async def issue(self, request: CheckReceiptIssue) -> EarnedReceipt:
        evidence = await self._actor.call(CheckEvidenceGet(id=request.id))
        run, result = _run(evidence), evidence.result
        changed, outputs, unknown = await self._meanwhile(evidence, run)
        steady = not changed and not unknown
        when = " earlier, on the same files" * result.remembered
        verdict = _VERDICTS.get(result.outcome, "unsupported")
        reason = f"Talkak ran {named(run)}{when}. {result.reason}"
        if result.passed and changed:
            verdict, reason = "stale", f"{reason} But {listed(changed)} changed while it ran. Run it again."
        elif result.passed and unknown:
            verdict, reason = "unsupported", f"{reason} But the files that it ran on are unknown: {unknown}"
        if self._erased.covers(None, evidence.project, evidence.since):
            raise Refused("The project was forgotten while its check ran, so no receipt is kept. Run it again.")
        receipt = Receipt(
            **evidence.model_dump(include={"project", "pane", "agent", "tree"}),
            id=f"r{request.id}",
            session="" if evidence.session in self._erased.sessions else evidence.session,
            at=evidence.until,
            kind=result.kind,
            claim=CLAIM,
            verdict=verdict,
            first_verdict=verdict,
            reason=mask(reason),
            command=result.command,
            outcome=result.summary or result.outcome.replace("_", " "),
            ran_at=result.ended_at,
            output=run.output,
            changed=list(map(mask, changed[:KEPT_FILES])) if verdict == "stale" else [],
            ran_by="talkak",
            current=result.outcome != "cancelled",
        )
        # A run on files that changed under it holds for no content, so nothing can make it verified later.
        followed = steady and verdict != "unsupported"
        basis = Basis(Claim(result.kind), [run], outputs, own_reason=receipt.reason) if followed else None
        self._save(receipt, basis)
        (now,) = await self._following.as_of_now(self._store.by_id([receipt.id]) or [receipt], PATIENCE_SECONDS)
        return EarnedReceipt(receipt=now, steady=steady)

    async def _meanwhile(self, evidence: CheckEvidence, run: Run) -> tuple[list[str], list[str], str]:
        """The files that changed under the run, the files that it wrote itself, and why that is unknown if it is."""
        partway = [(evidence.since, at) for at in evidence.changed_at]
        compared = await compare(self._actor, evidence.tree, [during(run), *partway], PATIENCE_SECONDS)
        whole, outputs = compared[during(run)], ContentChanges(compared, "", [run]).outputs
        paths = {change.path for change in whole.changes}
        # An edit that was taken back counts too. A file that came and went was the check's own.
        for change in (change for span in partway for change in compared[span].changes):
            if change.status == "modified" and not is_output(change.path, added=False):
                paths.add(change.path)
        unknown = whole.unknown or "Too many files changed to compare them." * (whole.count > len(whole.changes))
        changed = sorted(path for path in paths - outputs if matters(path) or is_scratch_code(path))
        return changed, sorted(outputs), unknown

    def _save(self, receipt: Receipt, basis: Basis | None) -> None:
        if self._store.by_id([receipt.id]):
            return
        shown = self._store.find(ReceiptList(pane=receipt.pane, current=True)) if receipt.current else []
        # A pass says nothing against a test that was deleted or skipped, so that warning stays.
        replaced = [r for r in shown if r.ran_by == "talkak" or (r.kind == receipt.kind and not r.weakened)]
        with transaction(self._store.database):
            saved = self._store.save(
                [*(r.model_copy(update={"current": False}) for r in replaced), receipt], time.time()
            )
            if basis:
                self._store.follow(receipt, basis)
        self._actor.publish(ReceiptsChanged(receipts=saved))


def _run(evidence: CheckEvidence) -> Run:
    result = evidence.result
    runner = Runner(result.command, "tests" if result.kind == "work" else result.kind)
    return Run(
        Moment(0),
        evidence.until,
        result.command,
        result.exit_code,
        tail(result.output),
        CheckRun(runner, 0, "passed" if result.passed else "failed"),
        evidence.tree,
        evidence.since,
    )
