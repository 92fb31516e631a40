"""Weighs "committed" and "pushed"."""

from collections.abc import Sequence

from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.commits.repo_claims import weigh_in_repo
from talkak.actors.gatekeeper.receipts.commits.repo_reading import RepoReading
from talkak.actors.gatekeeper.receipts.files.changes import Changes
from talkak.actors.gatekeeper.receipts.runs.reading import STATUS, Run
from talkak.actors.gatekeeper.receipts.verdicts import assessments
from talkak.actors.gatekeeper.receipts.verdicts.assessments import Assessment


def weigh_git(claim: Claim, runs: Sequence[Run], changes: Changes, repo: RepoReading | None) -> Assessment | None:
    """Without a reading of the repo, as for a session of the past, the commands' output decides."""
    if repo and not repo.unknown:
        return weigh_in_repo(claim, runs, changes, repo)
    found = _by_output(claim, runs, changes)
    if repo and found and found.verdict == "verified":
        reason = f"{found.reason} Talkak cannot check that in the repo: {repo.unknown}."
        return Assessment(claim, "unsupported", reason, found.run)
    return found


def _by_output(claim: Claim, runs: Sequence[Run], changes: Changes) -> Assessment | None:
    checks = [(run, run.check) for run in runs if run.check]
    tries = [(run, check) for run, check in checks if run.kind == claim.kind]
    if not tries:
        return assessments.missing(claim)
    # With nothing left to commit, an earlier commit stands.
    made = [(run, check) for run, check in tries if not check.detail.startswith("nothing to commit")]
    run, check = (made or tries)[-1]
    if check.outcome != "passed":
        return assessments.contradicted(claim, run) if check.outcome == "failed" else None
    commits = [r for r, c in checks if r.kind == "commit" and c.runner.name != STATUS and c.outcome == "passed"]
    if claim.kind == "push" and commits and commits[-1].moment > run.moment:
        reason = f"{assessments.named(commits[-1])} came after the last push."
        return Assessment(claim, "stale", reason, run, bounce=True)
    names_it = any(c.commit and c.commit[:7] in claim.text for _, c in tries) and not claim.everything
    if (paths := [f.path for f in changes.since(run).files if f.own and not f.cosmetic]) and not names_it:
        return assessments.stale(claim, run, paths)
    # A look at the status is the better evidence only where there is no other.
    deeds = [r for r, c in made if c.runner.name != STATUS and c.outcome == "passed"]
    return assessments.verified(claim, deeds[-1] if deeds else run)
