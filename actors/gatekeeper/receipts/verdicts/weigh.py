"""Weighs one claim against the evidence.

The agent is sent back only if the check failed, nothing that could be such a check ran, or source changed afterwards.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.commits.git_claims import weigh_git
from talkak.actors.gatekeeper.receipts.commits.repo_reading import RepoReading
from talkak.actors.gatekeeper.receipts.files.changes import Changes, changed_since
from talkak.actors.gatekeeper.receipts.files.relevant_files import matters
from talkak.actors.gatekeeper.receipts.runs.possible_checks import could_be, hook_could_be, script_could_be
from talkak.actors.gatekeeper.receipts.runs.reading import STATUS, Run
from talkak.actors.gatekeeper.receipts.verdicts import assessments
from talkak.actors.gatekeeper.receipts.verdicts.assessments import Assessment
from talkak.actors.gatekeeper.receipts.verdicts.code_checks import weigh_checks
from talkak.actors.gatekeeper.receipts.verdicts.run_extent import WeighedRun

_GIT_KINDS = ("commit", "push")
_EXCUSES = {"contradicted": "failure", "stale": "not_run", "unsupported": "not_run"}
_ABOUT_GIT = re.compile(r"(?i)commit|branch|origin|\b(?:main|master|pr|git\w*|[0-9a-f]{7,40})\b|커밋")


def weigh(claim: Claim, runs: Sequence[Run], changes: Changes, repo: RepoReading | None = None) -> Assessment | None:
    """The verdict on a claim, from the session's `runs` (oldest first) and the `changes` to its tree.

    None if the words turn out to claim nothing, or the reply itself says what is amiss.
    """
    checks = [WeighedRun(run, run.check) for run in runs if run.check]
    if claim.kind in _GIT_KINDS:
        found = weigh_git(claim, runs, changes, repo)
    elif claim.kind == "work":
        found = _weigh_command(claim, runs, changes) if claim.command else _weigh_work(claim, runs, checks, changes)
    else:
        found = weigh_checks(claim, checks, changes)
    if not found:
        return None
    if found.verdict == "verified":
        return _on_these_files(found, changes) if claim.kind not in _GIT_KINDS else found
    if _says_otherwise(found, runs, changes):
        return None
    if found.bounce and not (repo and not repo.unknown) and (other := _possible_check(found, runs, changes)):
        if found.verdict == "stale":
            reason = f"{found.reason} Talkak cannot tell whether {assessments.named(other)} checked that again."
            return replace(found, reason=reason, bounce=False)
        return assessments.unclear(claim, other, "may bear this out, but Talkak cannot read that from it")
    # A long reply of a session that changed and ran nothing is a review, or a report on earlier work.
    retells = claim.in_long_reply and not found.run and not changes.of_session()
    return replace(found, bounce=False) if claim.implied or retells else found


def _on_these_files(found: Assessment, changes: Changes) -> Assessment:
    """A pass holds only for the very content that it ran on."""
    if not found.run:
        return found
    files, unknown = changes.since(found.run)
    if unknown:
        return assessments.unconfirmed(found.claim, found.run, unknown)
    if reformatted := [file.path for file in files if file.cosmetic]:
        return assessments.reformatted(found.claim, found.run, reformatted)
    return found


def _says_otherwise(found: Assessment, runs: Sequence[Run], changes: Changes) -> bool:
    claim = found.claim
    if found.bounce and _EXCUSES[found.verdict] in claim.admitted and (found.run or claim.kind == "work"):
        return True
    if claim.kind == "push" and not _ABOUT_GIT.search(claim.text):
        # Images, schemas and packages are pushed too.
        return any(not run.check and "push" in re.split(r"[\s:]", run.command) for run in runs)
    if found.run or claim.kind in _GIT_KINDS:
        return not found.run and claim.in_passing and not changes.of_session()
    # "So that test passes" explains code, and reports no run.
    return bool(claim.in_passing and "that" in claim.scope) or (
        bool(claim.scope or claim.in_passing) and not changes.of_session()
    )


def _possible_check(found: Assessment, runs: Sequence[Run], changes: Changes) -> Run | None:
    """The last run, later than the one that speaks against the claim, that could have been the claimed check."""
    claim = found.claim
    for run in reversed(runs):
        if found.run and run.moment.number <= found.run.moment.number:
            break
        if not run.check:
            possible = not run.exit_code and could_be(claim, run.command, run.output, is_a_look=run.only_looks)
        elif run.kind in _GIT_KINDS:
            hooked = claim.kind not in _GIT_KINDS and run.check.runner.name != STATUS and run.check.outcome != "failed"
            possible = hooked and hook_could_be(claim, run.command, run.output)
        else:
            possible = _other_check_could_be(found, WeighedRun(run, run.check), changes)
        if possible and not changed_since(run, changes):
            return run
    return None


def _other_check_could_be(found: Assessment, other: WeighedRun, changes: Changes) -> bool:
    claim, run, runner = found.claim, other.run, other.check.runner
    if other.check.outcome == "failed" or runner.kind == claim.kind:
        return False
    # A known runner does not undo the failure of another kind of check, but a script may have run that again.
    if found.verdict == "contradicted" and not runner.indirect:
        return False
    says_compiles = claim.kind == "build" and "compile" in claim.text.lower()
    if says_compiles and runner.kind == "tests" and found.verdict != "contradicted":
        return True  # code that has run has compiled
    may_do_more = runner.indirect or runner.language == "other" or runner.name == "next build"
    return may_do_more and script_could_be(claim, run.command, run.output, [f.path for f in changes.of_session()])


def _weigh_command(claim: Claim, runs: Sequence[Run], changes: Changes) -> Assessment | None:
    """A listed command that is no known check. Not every such command is kept, so a missing one proves nothing."""
    run = next((run for run in reversed(runs) if claim.command in run.command), None)
    if not run:
        return None
    if run.exit_code != 0 or not run.command.rstrip().endswith(claim.command):
        return assessments.unclear(claim, run, "does not show that this command succeeded")
    paths = changed_since(run, changes)
    return replace(assessments.stale(claim, run, paths), bounce=False) if paths else assessments.verified(claim, run)


def _weigh_work(claim: Claim, runs: Sequence[Run], checks: list[WeighedRun], changes: Changes) -> Assessment | None:
    """Any run that went well since the last change will do, unless a check has failed since."""
    runs = [run for run in runs if not run.only_looks]
    code = [c for c in checks if c.check.runner.kind not in _GIT_KINDS]
    kinds = dict.fromkeys(c.check.runner.kind for c in code if not changed_since(c.run, changes))
    weighed = (weigh_checks(Claim(kind), code, changes) for kind in sorted(kinds, key=lambda kind: kind != "tests"))
    found = [replace(one, claim=claim) for one in weighed if one]
    for verdict in ("contradicted", "verified"):
        if assessment := next((one for one in found if one.verdict == verdict), None):
            return assessment
    tries = [run for run in runs if not run.check and not changed_since(run, changes)]
    if good := [run for run in tries if run.exit_code == 0 and "Traceback" not in run.output]:
        return assessments.verified(claim, good[-1])
    if tries:
        # A program may have been meant to fail, to try out an error message.
        return assessments.contradicted(claim, tries[-1]) if "Traceback" in tries[-1].output else None
    if found:
        return found[0]
    if code:
        assessment = weigh_checks(Claim(code[-1].check.runner.kind), code[-1:], changes)
        return assessment and replace(assessment, claim=claim)
    if runs and (paths := changed_since(runs[-1], changes)) and not runs[-1].check:
        return assessments.stale(claim, runs[-1], paths)
    # A document is verified by reading it.
    own = changes.of_session()
    return assessments.missing(claim) if not own or any(matters(f.path) and not f.cosmetic for f in own) else None
