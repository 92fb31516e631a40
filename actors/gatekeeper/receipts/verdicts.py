"""Weighs one claim against the evidence. Where the evidence cannot tell either way, there is no verdict."""

from collections.abc import Sequence
from dataclasses import replace

from talkak.actors.gatekeeper.receipts import assessments
from talkak.actors.gatekeeper.receipts.assessments import Assessment
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.code_checks import WeighedRun, weigh_checks
from talkak.actors.gatekeeper.receipts.evidence import STATUS, Run, TreeChange, changed_since

_EXCUSES = {"contradicted": "failure", "stale": "not_run", "unsupported": "not_run"}


def weigh(claim: Claim, session: str, runs: Sequence[Run], changes: Sequence[TreeChange]) -> Assessment | None:
    """The verdict on a claim, from the session's `runs` (oldest first) and any agent's `changes` in its tree."""
    checks = [WeighedRun(run, run.check) for run in runs if run.check]
    own_changes = [change for change in changes if change.session == session]
    if claim.kind in ("commit", "push"):
        assessment = _weigh_git(claim, checks, own_changes)
    elif claim.kind == "work":
        assessment = _weigh_work(claim, runs, checks, changes)
    else:
        assessment = weigh_checks(claim, checks, changes)
    if not assessment or assessment.verdict == "verified":
        return assessment
    owned_up = _EXCUSES[assessment.verdict] in claim.admitted and (assessment.run or claim.kind == "work")
    # An agent that changed nothing and says "that test passes" is explaining code, not reporting a run.
    explains = (claim.scope or claim.in_passing) and not assessment.run and not own_changes
    return None if owned_up or explains else assessment


def _weigh_work(
    claim: Claim, runs: Sequence[Run], checks: list[WeighedRun], changes: Sequence[TreeChange]
) -> Assessment | None:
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
    return assessments.missing(claim) if not changes or any(change.matters for change in changes) else None


def _weigh_git(claim: Claim, checks: list[WeighedRun], own_changes: Sequence[TreeChange]) -> Assessment | None:
    tries = [c for c in checks if c.check.runner.kind == claim.kind]
    if not tries:
        return assessments.missing(claim)
    # With nothing left to commit, an earlier commit stands.
    made = [c for c in tries if not c.check.detail.startswith("nothing to commit")]
    run, check = (made or tries)[-1]
    if check.outcome != "passed":
        return assessments.contradicted(claim, run) if check.outcome == "failed" else None
    commits = [c for c in checks if c.check.runner.kind == "commit" and c.check.runner.name != STATUS]
    unpushed = [c.run for c in commits if c.check.outcome == "passed" and c.run.moment > run.moment]
    if claim.kind == "push" and unpushed:
        return Assessment(claim, "stale", f"{assessments.named(unpushed[-1])} came after the last push.", run)
    names_it = any(c.check.commit and c.check.commit[:7] in claim.text for c in tries) and not claim.everything
    if (paths := changed_since(run, own_changes)) and not names_it:
        return assessments.stale(claim, run, paths)
    # A look at the status is the better evidence only where there is no other.
    deeds = [c for c in made if c.check.runner.name != STATUS and c.check.outcome == "passed"]
    return assessments.verified(claim, deeds[-1].run if deeds else run)
