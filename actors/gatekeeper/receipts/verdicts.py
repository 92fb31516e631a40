"""Weighs one claim against the evidence. Where the evidence cannot tell either way, there is no verdict."""

from collections.abc import Sequence
from dataclasses import replace

from talkak.actors.gatekeeper.receipts import assessments
from talkak.actors.gatekeeper.receipts.assessments import Assessment
from talkak.actors.gatekeeper.receipts.changes import Changes, changed_since
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.code_checks import WeighedRun, weigh_checks
from talkak.actors.gatekeeper.receipts.evidence import Run
from talkak.actors.gatekeeper.receipts.git_claims import weigh_git
from talkak.actors.gatekeeper.receipts.relevant_files import matters
from talkak.actors.gatekeeper.receipts.repo_reading import RepoReading

_EXCUSES = {"contradicted": "failure", "stale": "not_run", "unsupported": "not_run"}


def weigh(claim: Claim, runs: Sequence[Run], changes: Changes, repo: RepoReading | None = None) -> Assessment | None:
    """The verdict on a claim, from the session's `runs` (oldest first) and the `changes` to its tree."""
    checks = [WeighedRun(run, run.check) for run in runs if run.check]
    if claim.kind in ("commit", "push"):
        assessment = weigh_git(claim, runs, changes, repo)
    elif claim.kind == "work":
        assessment = _weigh_work(claim, runs, checks, changes)
    else:
        assessment = weigh_checks(claim, checks, changes)
    passed = assessment.run if assessment and assessment.verdict == "verified" else None
    if passed and claim.kind not in ("commit", "push") and (why := changes.since(passed).unknown):
        return assessments.unconfirmed(claim, passed, why)
    if not assessment or assessment.verdict == "verified":
        return assessment
    owned_up = _EXCUSES[assessment.verdict] in claim.admitted and (assessment.run or claim.kind == "work")
    # An agent that changed nothing and says "that test passes" is explaining code, not reporting a run.
    explains = (claim.scope or claim.in_passing) and not assessment.run and not changes.of_session()
    return None if owned_up or explains else assessment


def _weigh_work(claim: Claim, runs: Sequence[Run], checks: list[WeighedRun], changes: Changes) -> Assessment | None:
    """Any run that went well since the last change will do, unless a check has failed since."""
    code = [c for c in checks if c.check.runner.kind not in ("commit", "push")]
    kinds = dict.fromkeys(c.check.runner.kind for c in code if not changed_since(c.run, changes))
    found = [weigh_checks(Claim(kind), code, changes) for kind in sorted(kinds, key=lambda kind: kind != "tests")]
    for verdict in ("contradicted", "verified"):
        if assessment := next(
            (assessment for assessment in found if assessment and assessment.verdict == verdict), None
        ):
            return replace(assessment, claim=claim)
    tries = [run for run in runs if not run.check and not changed_since(run, changes)]
    if good := [run for run in tries if run.exit_code == 0 and "Traceback" not in run.output]:
        return assessments.verified(claim, good[-1])
    if tries:
        # A program may have been meant to fail, to try out an error message.
        return assessments.contradicted(claim, tries[-1]) if "Traceback" in tries[-1].output else None
    if code:
        assessment = weigh_checks(Claim(code[-1].check.runner.kind), code[-1:], changes)
        return assessment and replace(assessment, claim=claim)
    if runs and (paths := changed_since(runs[-1], changes)) and not runs[-1].check:
        return assessments.stale(claim, runs[-1], paths)
    # A document is verified by reading it.
    own = changes.of_session()
    return assessments.missing(claim) if not own or any(matters(f.path) and not f.cosmetic for f in own) else None
