"""What a receipt rests on, and its verdict once the files or the repo have changed."""

from dataclasses import dataclass, field

from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.commits.repo_claims import standing
from talkak.actors.gatekeeper.receipts.commits.repo_reading import Commit
from talkak.actors.gatekeeper.receipts.files.changes import Changes
from talkak.actors.gatekeeper.receipts.runs.reading import Run
from talkak.actors.gatekeeper.receipts.verdicts import assessments
from talkak.actors.gatekeeper.receipts.verdicts.assessments import KEPT_FILES
from talkak.actors.gatekeeper.receipts.verdicts.weigh import weigh
from talkak.proto.messages.receipts import Receipt, Verdict


@dataclass(frozen=True)
class Basis:
    claim: Claim
    runs: list[Run] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)  # files that the session's runs wrote themselves
    commit: str = ""  # in place of runs, for "committed" and "pushed"
    own_reason: str = ""  # if Talkak ran the check itself: the reason while the files are those that it ran on


def with_weakened(reason: str, weakened: list[str]) -> str:
    if not weakened:
        return reason
    return f"{reason} It passed after a failing test was deleted or skipped ({assessments.listed(weakened)})."


def by_files(receipt: Receipt, basis: Basis, changes: Changes) -> Receipt:
    if basis.own_reason:
        return _of_own_run(receipt, basis, changes)
    found = weigh(basis.claim, basis.runs, changes)
    if found and found.verdict == "verified":
        return _changed_to(receipt, "verified", with_weakened(found.reason, receipt.weakened))
    for run in sorted(basis.runs, key=lambda run: run.at != receipt.ran_at):
        if paths := [file.path for file in changes.since(run).files]:
            said = found if found and found.verdict == "stale" else assessments.stale(basis.claim, run, paths)
            return _changed_to(receipt, "stale", said.reason, list(said.changed) or paths[:KEPT_FILES])
    if why := changes.since(basis.runs[-1]).unknown:
        return unknown(receipt, why)
    return _changed_to(receipt, found.verdict, found.reason) if found else receipt


def _of_own_run(receipt: Receipt, basis: Basis, changes: Changes) -> Receipt:
    difference = changes.since(basis.runs[0])
    if paths := [file.path for file in difference.files]:
        reason = f"{assessments.listed(paths)} changed after Talkak ran {assessments.named(basis.runs[0])}."
        return _changed_to(receipt, "stale", reason, paths[:KEPT_FILES])
    if difference.unknown:
        return unknown(receipt, difference.unknown)
    return _changed_to(receipt, receipt.first_verdict, basis.own_reason)


def by_repo(receipt: Receipt, basis: Basis, commit: Commit | None) -> Receipt:
    done, reason = standing(receipt.kind, commit or Commit(basis.commit))
    if done or receipt.verdict == "verified":
        return _changed_to(receipt, "verified" if done else "stale", reason)
    return receipt


def unknown(receipt: Receipt, why: str) -> Receipt:
    """What was not verified keeps the verdict and the reason that it had."""
    return _changed_to(receipt, "stale", f"{why}.") if receipt.verdict == "verified" else receipt


def _changed_to(receipt: Receipt, verdict: Verdict, reason: str, changed: list[str] | None = None) -> Receipt:
    # Only the badge's receipts list their latest files, or each edit would rewrite many old ones.
    if verdict == receipt.verdict and (not receipt.current or (changed or []) == receipt.changed):
        return receipt
    update = {"verdict": verdict, "reason": mask(reason), "changed": list(map(mask, changed or []))}
    return receipt.model_copy(update=update)
