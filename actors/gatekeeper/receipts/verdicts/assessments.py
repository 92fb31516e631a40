"""A verdict on one claim, with its reason in words that both the user and the agent get."""

from collections.abc import Sequence
from dataclasses import dataclass

from talkak.actors.common.cosmetic import MANIFESTS
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.runs.reading import Run
from talkak.proto.messages.receipts import ClaimKind, Verdict

NAMED_FILES, KEPT_FILES = 3, 20
_NOUNS: dict[ClaimKind, str] = {
    "tests": "test run",
    "build": "build",
    "lint": "lint run",
    "types": "type check",
    "commit": "`git commit`",
    "push": "`git push`",
    "work": "check or other run",
}


@dataclass(frozen=True)
class Assessment:
    claim: Claim
    verdict: Verdict
    reason: str
    run: Run | None = None
    changed: tuple[str, ...] = ()
    bounce: bool = False  # there is positive evidence against the claim, so the agent is sent back


def missing(claim: Claim) -> Assessment:
    such = f", such as `{claim.command}`," if claim.command else ""
    # A run on other code, as between `git stash` and its pop, is not kept.
    about = "" if claim.kind in ("commit", "push") else " on this work"
    reason = f"No such run: there was no {_NOUNS[claim.kind]}{such}{about} in this session."
    return Assessment(claim, "unsupported", reason, bounce=True)


def ran_nothing(claim: Claim, run: Run) -> Assessment:
    return Assessment(claim, "unsupported", f"No such run: {named(run)} ran no tests.", run, bounce=True)


def partial(claim: Claim, run: Run, why: str) -> Assessment:
    return Assessment(claim, "unsupported", f"Only part ran: {named(run)} {why}.", run)


def unclear(claim: Claim, run: Run, why: str) -> Assessment:
    return Assessment(claim, "unsupported", f"The result is unclear: {named(run)} {why}.", run)


def verified(claim: Claim, run: Run) -> Assessment:
    # Each listed command has a receipt of its own, even if one line ran them all.
    step = f"`{claim.command}` in " if claim.command in run.command and claim.command not in ("", run.command) else ""
    return Assessment(claim, "verified", f"{step}{named(run)} succeeded ({outcome(run)}).", run)


def contradicted(claim: Claim, run: Run) -> Assessment:
    hidden = ", though the command line's exit code hid that" if run.exit_code == 0 else ""
    return Assessment(claim, "contradicted", f"{named(run)} failed ({outcome(run)}){hidden}.", run, bounce=True)


def stale(claim: Claim, run: Run, paths: Sequence[str]) -> Assessment:
    return Assessment(
        claim, "stale", f"{listed(paths)} changed after {named(run)} ran.", run, tuple(paths[:KEPT_FILES]), bounce=True
    )


def reformatted(claim: Claim, run: Run, paths: Sequence[str]) -> Assessment:
    details = ", or in details such as a package's version" * any(path.endswith(MANIFESTS) for path in paths)
    reason = f"{listed(paths)} changed after {named(run)} ran, though only in comments or layout{details}."
    return Assessment(claim, "stale", reason, run, tuple(paths[:KEPT_FILES]))


def unconfirmed(claim: Claim, run: Run, why: str) -> Assessment:
    """A run succeeded, but Talkak cannot tell that it ran on the files as they are."""
    return Assessment(claim, "unsupported", f"{named(run)} succeeded ({outcome(run)}), but {why}.", run)


def outcome(run: Run) -> str:
    check = run.check
    if check and (check.failed or (check.passed and check.outcome == "passed")):
        counts = ((check.failed, "failed"), (check.passed, "passed"), (check.skipped, "skipped"))
        return ", ".join(f"{number} {word}" for number, word in counts if number)
    if check and (check.detail or check.hidden or (check.outcome == "passed") != (run.exit_code == 0)):
        return check.detail[:160].rstrip(".") or check.outcome
    return "unknown" if run.exit_code is None else f"exit {run.exit_code}"


def named(run: Run) -> str:
    line = " ⏎ ".join(" ".join(line.split()) for line in run.command.strip().splitlines())
    return f"`{line[:200]}{'…' if len(line) > 200 else ''}`"


def listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - NAMED_FILES} more" if len(paths) > NAMED_FILES else ""
    return ", ".join(paths[:NAMED_FILES]) + more
