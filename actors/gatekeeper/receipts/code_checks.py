"""Weighs a claim about tests, a build, lint or types against the runs of that kind."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from talkak.actors.common.checks.runs import CheckRun
from talkak.actors.gatekeeper.receipts import assessments
from talkak.actors.gatekeeper.receipts.assessments import Assessment
from talkak.actors.gatekeeper.receipts.changes import Changes, changed_since
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.evidence import Run

_SUITES = {"integration": "integration|verify|IT", "e2e": "e2e|playwright|cypress", "통합": "integration|verify|IT"}
_SUFFIXES = {
    "python": (".py",),
    "javascript": (".js", ".jsx", ".ts", ".tsx", ".css", ".vue"),
    "rust": (".rs",),
    "go": (".go",),
    "java": (".java", ".kt"),
}
# With one suite in the session, these name all of it.
_WHOLE_SIDES = {
    *_SUFFIXES,
    "js",
    "typescript",
    "previously",
    "failing",
    "backend",
    "frontend",
    "server",
    "백엔드",
    "프론트엔드",
}
_FAILING_LINE = re.compile(r"(?m)^.*(?:FAIL|ERROR|✕|●|not ok).*")


class WeighedRun(NamedTuple):
    run: Run
    check: CheckRun

    @property
    def tool(self) -> str:
        return self.check.runner.name.split()[0]

    @property
    def part(self) -> tuple[str, ...]:
        return self.check.runner.only if self.check.runner.kind == "tests" else ()


def weigh_checks(claim: Claim, all_checks: Sequence[WeighedRun], changes: Changes) -> Assessment | None:
    checks = _meant(claim, [bearing for c in all_checks if (bearing := _bearing_on(claim, c))])
    if not checks:
        return assessments.missing(claim)
    fresh = [c for c in checks if not _outdated_by(claim, c, changes)]
    if neglected := (_neglected(checks, fresh, changes) if claim.everything else []) if fresh else checks:
        return _no_longer(claim, neglected[-1], changes)
    passes = [c for c in fresh if c.check.outcome == "passed" and not _ran_nothing(c.check)]
    failures = [c for c in fresh if c.check.outcome == "failed" and not any(_redeems(p, c) for p in passes)]
    if failures and not (claim.scope and passes):
        return None if _may_be_others(claim, failures[-1]) else assessments.contradicted(claim, failures[-1].run)
    if not passes:
        run, check = fresh[-1]
        why = "ran no tests" if check.outcome == "passed" else "shows no result, and its exit code is hidden or unknown"
        return assessments.unsupported(claim, run, why)
    return _weigh_extent(claim, checks, passes, changes)


def _bearing_on(claim: Claim, c: WeighedRun) -> WeighedRun | None:
    runner = c.check.runner
    if runner.kind == claim.kind or (claim.kind in runner.also and c.check.outcome == "passed"):
        return c
    # Tests that ran were compiled first, even if they then failed.
    tests_ran = c.check.failed or ("--- FAIL" in c.run.output and "build failed" not in c.run.output)
    if claim.kind in ("build", "types") and claim.kind in runner.also and tests_ran and not runner.indirect:
        compiled = CheckRun(runner, c.check.position, "passed", detail="it compiled, though tests failed")
        return WeighedRun(replace(c.run, check=compiled), compiled)
    return None


def _meant(claim: Claim, checks: list[WeighedRun]) -> list[WeighedRun]:
    """The runs of the tool or the part that the claim names, if it names one."""
    words = set(re.findall(r"[\w-]+", claim.text.lower())) - {"make", "go", "build"}
    if (of_tool := [c for c in checks if c.tool in words]) and not claim.everything:
        return [c for c in checks if c in of_tool or c.check.runner.indirect]
    of_part = [c for c in checks if any(word in c.run.command for word in _names(claim))]
    return [c for c in checks if c in of_part or not c.part] if of_part else checks


def _names(claim: Claim) -> list[str]:
    quoted = re.findall(r"`([^`]+)`", claim.text) if "@code" in claim.scope else []
    return quoted + [word for word in claim.scope if len(word) > 3 and word not in ("that", "those", "these")]


def _outdated_by(claim: Claim, c: WeighedRun, changes: Changes) -> list[str]:
    paths, language = changed_since(c.run, changes), c.check.runner.language
    if language in _SUFFIXES and not claim.everything and (claim.scope or c.tool in claim.text.lower()):
        # A change in another language leaves this one's checks standing, if the claim is about them alone.
        foreign = tuple(suffix for name, suffixes in _SUFFIXES.items() if name != language for suffix in suffixes)
        return [path for path in paths if not path.endswith(foreign)]
    return paths


def _neglected(checks: list[WeighedRun], fresh: list[WeighedRun], changes: Changes) -> list[WeighedRun]:
    """The last run of each other language's suite, if it failed or its own code has changed since."""
    covered = {c.check.runner.language for c in fresh}
    last = {c.check.runner.language: c for c in checks} if "" not in covered else {}
    return [
        c
        for language, c in last.items()
        if language in _SUFFIXES.keys() - covered
        and (c.check.failed or any(path.endswith(_SUFFIXES[language]) for path in changed_since(c.run, changes)))
    ]


def _no_longer(claim: Claim, last: WeighedRun, changes: Changes) -> Assessment:
    if last.check.outcome == "failed":
        return assessments.contradicted(claim, last.run)
    return assessments.stale(claim, last.run, _outdated_by(claim, last, changes))


def _ran_nothing(check: CheckRun) -> bool:
    # Cargo's last summary is that of the doc-tests, which are often none.
    return check.passed == 0 and not (check.hidden and check.runner.language == "rust")


def _redeems(success: WeighedRun, failure: WeighedRun) -> bool:
    """Whether a pass makes up for a failure on the same code."""
    passed, failed = success.check.runner, failure.check.runner
    misfired = failure.run.exit_code == 127 or bool(re.search("not found|No module|Missing script", failure.run.output))
    if failed.kind == "tests" and not _FAILING_LINE.search(failure.run.output):
        misfired = misfired or not failure.check.failed
    if success.run.moment < failure.run.moment:
        return misfired and not failure.check.failed and not success.part
    if misfired and not failure.check.failed:
        return True
    if failed.kind != "tests":
        return passed.indirect or failed.indirect or success.tool == failure.tool
    if passed.language and failed.language and passed.language != failed.language:
        return False
    names = [re.split(r"::|[ =/]", word.rstrip("/."))[-1] for word in success.part]
    retried = {"--lf", "--last-failed"}.intersection(names) or _among_failed(names, failure)
    return success.part in ((), failure.part) or bool(
        retried and not any("--deselect" in word or "--ignore" in word for word in success.part)
    )


def _among_failed(names: Sequence[str], failure: WeighedRun) -> bool:
    lines = " ".join(_FAILING_LINE.findall(failure.run.output))
    return any(name in lines for name in names)


def _may_be_others(claim: Claim, failure: WeighedRun) -> bool:
    """Whether the claim is about some tests, and those that failed may be others."""
    about_some = set(claim.scope) - _WHOLE_SIDES or (not claim.everything and claim.count == failure.check.passed)
    return bool(about_some and failure.check.passed and not failure.part and not _among_failed(_names(claim), failure))


def _weigh_extent(claim: Claim, checks: list[WeighedRun], passes: list[WeighedRun], changes: Changes) -> Assessment:
    """Whether the runs that passed cover as much as is claimed."""
    whole = [c for c in passes if not c.part or claim.kind != "tests"]
    run = (whole or passes)[-1].run
    counts = [c.check.passed for c in passes if c.check.passed is not None]
    if not whole and claim.everything and not _adds_up(claim, checks, passes, counts):
        if earlier := [
            c for c in checks if not c.part and (c.check.outcome == "failed" or changed_since(c.run, changes))
        ]:
            assessment = _no_longer(claim, earlier[-1], changes)
            return replace(
                assessment, reason=f"{assessment.reason} Since then only a part ran: {assessments.named(run)}."
            )
        return assessments.unsupported(claim, run, "ran only a part of the tests, not all")
    for suite in _SUITES.keys() & set(claim.scope):
        if not whole and not any(re.search(_SUITES[suite], c.run.command + c.run.output) for c in passes):
            return assessments.unsupported(claim, run, f"did not run the {suite} tests")
    # Cargo and Maven print several summaries, of which a pipe may have cut some.
    countable = len(counts) == len(passes) and not any(c.check.hidden and c.check.runner.also for c in passes)
    if claim.count and countable and claim.count > sum(counts) + sum(c.check.skipped or 0 for c in passes):
        return assessments.unsupported(claim, run, f"shows {assessments.outcome(run)}, not {claim.count}")
    return assessments.verified(claim, run)


def _adds_up(claim: Claim, checks: list[WeighedRun], passes: list[WeighedRun], counts: list[int]) -> bool:
    """True if the runs cover the claimed count. After a run of 12 tests, "all 12 tests" means those 12."""
    if claim.count:
        return claim.count in (*counts, sum(counts)) or not counts
    totals = [(c.check.passed or 0) + (c.check.failed or 0) for c in checks if not c.part]
    parts = " ".join(word for c in passes for word in c.part)
    return 0 < max(totals, default=0) <= sum(counts) or ("unit" in parts and bool(re.search("integration|e2e", parts)))
