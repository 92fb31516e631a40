"""Which of a session's checks a claim is about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from talkak.actors.common.checks.runs import CheckRun
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.claims.prose import runner_of, words_of
from talkak.actors.gatekeeper.receipts.verdicts.run_extent import WeighedRun, side_by_side

_LINT_TASK_FAILED = re.compile(
    r"(?i)(?:Task :|failed for task '|execute goal )\S*(?:lint|checkstyle|spotless|detekt|pmd|spotbugs)"
    r"(?:\S* FAILED|\S*['(:])"
)


def meant_runs(claim: Claim, all_checks: Sequence[WeighedRun]) -> list[WeighedRun]:
    """The runs of the command, the tool or the part that the claim names. If it names none, all of its kind."""
    checks = [bearing for c in all_checks if (bearing := _bearing_on(claim, c))]
    if exact := [c for c in checks if is_the_command(claim, c)]:
        # A wider run that passed later renews the claim. One that failed may have done so elsewhere.
        return [c for c in checks if c in exact or (c.run.moment > exact[-1].run.moment and _renews(c))]
    words = set(re.findall(r"[\w-]+", claim.text.lower())) - {"make", "go", "build"}
    if (of_tool := [c for c in checks if c.tool in words]) and not claim.everything:
        return [c for c in checks if c in of_tool or c.check.runner.indirect]
    if not (of_part := [c for c in checks if is_named(claim, c)]):
        return checks
    folders = [c.run.folder for c in of_part]
    around = [c for c in checks if not c.part and any(folder.startswith(c.run.folder) for folder in folders)]
    last = of_part[-1]
    later = [c for c in checks if c.run.moment > last.run.moment and _renews(c) and not side_by_side(c, last)]
    return [c for c in checks if c in of_part or c in around or c in later]


def is_the_command(claim: Claim, c: WeighedRun, *, or_wider: bool = False) -> bool:
    if not claim.command:
        return False
    if c.check.words == " ".join(words_of(claim.command)):
        return True
    if or_wider and _among_targets(words_of(claim.command), c):
        return True
    said, ran = runner_of(claim.command) if or_wider else None, c.check.runner
    return bool(
        said and said.name == ran.name and set(ran.only) <= set(said.only) and set(ran.packages) <= set(said.packages)
    )


def _among_targets(said: Sequence[str], c: WeighedRun) -> bool:
    """True for `make test`, if `make test lint` ran."""
    ran = c.check.words.split()
    only_targets = not any(word.startswith("-") or "=" in word for word in ran)
    return c.tool in ("make", "gmake", "rake", "task", "gradle", "gradlew") and only_targets and set(said) <= set(ran)


def singles_out(claim: Claim, c: WeighedRun) -> bool:
    """True if the claim is about this very run, by its part or by its count."""
    narrowed = bool(c.part or c.check.runner.packages)
    by_count = claim.count is not None and claim.count == c.check.passed
    by_name = is_named(claim, c) or (narrowed and any(word in c.check.words for word in _suites(claim)))
    return not claim.command and (by_name or (narrowed and (by_count or bool(claim.scope))))


def names_in(claim: Claim) -> list[str]:
    quoted = re.findall(r"`([^`]+)`", claim.text) if "@code" in claim.scope else []
    return quoted + [word for word in claim.scope if len(word) > 2 and word not in ("that", "those", "these", "new")]


def _suites(claim: Claim) -> list[str]:
    return re.findall(r"\bunit\b", claim.text.lower())


def is_named(claim: Claim, c: WeighedRun) -> bool:
    place = f"{c.check.words or c.run.command} {PurePosixPath(c.run.folder).name}".lower()
    return any(name.lower() in place for name in names_in(claim))


def _renews(c: WeighedRun) -> bool:
    return c.check.outcome != "failed"


def _bearing_on(claim: Claim, c: WeighedRun) -> WeighedRun | None:
    runner = c.check.runner
    no_test_failed = claim.kind == runner.kind == "tests" and c.check.outcome == "failed" and not c.check.failed
    if no_test_failed and (lint := _LINT_TASK_FAILED.search(c.run.output)):
        unknown = replace(c.check, outcome="unknown", detail=lint[0])
        return WeighedRun(replace(c.run, check=unknown), unknown)
    if runner.kind == claim.kind or (claim.kind in runner.also and c.check.outcome != "failed"):
        return c
    # Tests that ran were compiled first, even if they then failed.
    tests_ran = c.check.failed or ("--- FAIL" in c.run.output and "build failed" not in c.run.output)
    if claim.kind in ("build", "types") and claim.kind in runner.also and tests_ran and not runner.indirect:
        compiled = CheckRun(runner, c.check.position, "passed", detail="it compiled, though tests failed")
        return WeighedRun(replace(c.run, check=compiled), compiled)
    return None
