"""Weighs a claim about tests, a build, lint or types against the runs of that kind."""

import re
from collections.abc import Sequence
from dataclasses import replace

from talkak.actors.common.checks.runs import CheckRun
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.files.changes import Changes, changed_since
from talkak.actors.gatekeeper.receipts.verdicts import assessments
from talkak.actors.gatekeeper.receipts.verdicts.assessments import Assessment
from talkak.actors.gatekeeper.receipts.verdicts.meant_runs import (
    is_named,
    is_the_command,
    meant_runs,
    names_in,
    singles_out,
)
from talkak.actors.gatekeeper.receipts.verdicts.run_extent import (
    SUFFIXES,
    WeighedRun,
    makes_up_for,
    of_another_language,
    unlikely_to_matter,
)

RECENT_SECONDS = 900  # an older failure, on other files, most likely belongs to an earlier piece of work
_SUITES = {"integration": r"integration|verify|IT|\bint\b", "e2e": "e2e|playwright|cypress"}
_SUITES["통합"] = _SUITES["integration"]
# With one suite in the session, these name all of it.
_WHOLE_SIDES = {*SUFFIXES, "js", "typescript", "previously", "failing", "backend", "frontend", "server"}
_WHOLE_SIDES |= {"백엔드", "프론트엔드"}
_PAGE_FILES = (".vue", ".svelte", ".jsx", ".tsx", ".css", ".scss")
_TOOL_NAMES = {
    "tests": re.compile(r"\b(?:pytest|jest|vitest|mocha|rspec)\b(?=,| and | &| both| all| pass)"),
    "lint": re.compile(r"\b(?:ruff|eslint|clippy|flake8|pylint|golangci-lint|biome|rubocop|shellcheck)\b"),
    "types": re.compile(r"\b(?:mypy|pyright|tsc|dialyzer|phpstan)\b"),
}


def weigh_checks(claim: Claim, all_checks: Sequence[WeighedRun], changes: Changes) -> Assessment | None:
    checks = meant_runs(claim, all_checks)
    if not checks:
        return assessments.missing(claim)
    fresh = [c for c in checks if not _outdated_by(claim, c, changes)]
    if neglected := (_neglected(checks, fresh, changes) if claim.everything else []) if fresh else checks:
        return _no_longer(claim, neglected[-1], changes)
    passes = [c for c in fresh if c.check.outcome == "passed" and not _ran_nothing(c.check)]
    failures = [c for c in checks if c.check.outcome == "failed" and not _settled(c, checks, passes, c in fresh)]
    named_failed = any(is_named(claim, c) for c in failures) and not any(is_named(claim, c) for c in passes)
    if failures and (named_failed or not any(singles_out(claim, c) for c in passes)):
        found = [_weigh_failure(claim, c, checks, fresh, passes) for c in reversed(failures)]
        return next((one for one in found if one and one.bounce), found[0])
    if not passes:
        run, check = fresh[-1]
        if all(c.check.outcome == "passed" for c in fresh):
            return assessments.ran_nothing(claim, run)
        why = "shows no result, and its exit code is hidden or unknown"
        if check.detail:
            why = f"does not show that it passed ({assessments.outcome(run)})"
        return assessments.unclear(claim, run, why if check.outcome == "unknown" else "did not get to run the check")
    return _weigh_extent(claim, checks, passes)


def _outdated_by(claim: Claim, c: WeighedRun, changes: Changes) -> list[str]:
    paths = changed_since(c.run, changes)
    if not claim.everything and (claim.scope or c.tool in claim.text.lower()):
        # A change in another language leaves this one's checks standing, if the claim is about them alone.
        return [path for path in paths if not of_another_language(c, path)]
    return paths


def _neglected(checks: list[WeighedRun], fresh: list[WeighedRun], changes: Changes) -> list[WeighedRun]:
    """The last run of each other language's suite, if its own code has changed since."""
    covered = {c.check.runner.language for c in fresh}
    last = {c.check.runner.language: c for c in checks} if "" not in covered else {}
    return [
        c
        for language, c in last.items()
        if language in SUFFIXES.keys() - covered
        and fresh[-1].run.at - c.run.at < RECENT_SECONDS
        and any(path.endswith(SUFFIXES[language]) for path in changed_since(c.run, changes))
    ]


def _no_longer(claim: Claim, last: WeighedRun, changes: Changes) -> Assessment:
    if last.check.outcome == "failed":
        return replace(assessments.contradicted(claim, last.run), bounce=not _may_be_others(claim, last))
    paths = _outdated_by(claim, last, changes)
    weighty = {
        path
        for path in paths
        if not unlikely_to_matter(last, claim.kind, path)
        and (claim.everything or not _of_another_part(claim, last, path))
    }
    own = any(file.own for file in changes.since(last.run).files if file.path in weighty)
    # "They passed" stays true when someone else changes the files, and a watcher runs again by itself.
    recalls = not own and re.search(r"(?i)\b(?:passed|succeeded|was|were|verified)\b", claim.text)
    watches = last.run.exit_code is None and "watch" in last.run.command
    return replace(assessments.stale(claim, last.run, paths), bounce=bool(weighty) and not recalls and not watches)


def _of_another_part(claim: Claim, c: WeighedRun, path: str) -> bool:
    """True for a file outside the language or the package that a claim about a part is about."""
    if of_another_language(c, path):
        return True
    if {"backend", "server", "api", "php", "ruby", "백엔드"}.intersection(claim.scope) and path.endswith(_PAGE_FILES):
        return True
    places = " ".join([*c.check.runner.packages, c.run.folder.rpartition("/")[2]]).lower()
    packages = [name for name in names_in(claim) if name in places]
    if claim.beside:
        return not any(name in path.lower() for name in claim.scope)
    return claim.kind == "tests" and bool(packages) and not any(name in path.lower() for name in packages)


def _ran_nothing(check: CheckRun) -> bool:
    # Cargo's last summary is that of the doc-tests, which are often none.
    return check.passed == 0 and not (check.hidden and check.runner.language == "rust")


def _settled(failure: WeighedRun, checks: list[WeighedRun], passes: list[WeighedRun], fresh: bool) -> bool:
    """True if a failure no longer counts: what failed has passed since, or passed on the files as they are."""
    later = [c for c in checks if c.check.outcome == "passed" and _began_after(c, failure, checks)]
    if fresh and failure.run.folder and not failure.misfired:
        later = [c for c in later if c.run.folder]  # a pass in an unknown folder may be that of a copy
    earlier = [c for c in passes if not fresh or (failure.misfired and not c.part)]
    return any(makes_up_for(c, failure) for c in later + earlier if not _ran_nothing(c.check))


def _began_after(c: WeighedRun, other: WeighedRun, checks: list[WeighedRun]) -> bool:
    """The result of a command in the background can arrive after that of a later command."""
    if c.run.started_at and other.run.started_at and c.run.moment.number != other.run.moment.number:
        return c.run.started_at > other.run.started_at
    twins = [
        twin.run for twin in checks if twin.run.exit_code is None and twin.run.command.startswith(other.run.command)
    ]
    return c.run.moment > min(run.moment for run in (other.run, *twins[-1:]))


def _weigh_failure(
    claim: Claim, failure: WeighedRun, checks: list[WeighedRun], fresh: list[WeighedRun], passes: list[WeighedRun]
) -> Assessment | None:
    later = [c for c in fresh if c.run.moment > failure.run.moment]
    if retries := [c for c in later if c.check.outcome == "unknown" and makes_up_for(c, failure)]:
        return assessments.unclear(claim, retries[-1].run, "shows no result, and the run before it failed")
    found = assessments.contradicted(claim, failure.run)
    if not passes:
        if failure not in fresh and later and later[-1].check.outcome == "unknown":
            return assessments.unclear(claim, later[-1].run, "shows no result, and the run before it failed")
        return None if _may_be_others(claim, failure) else found
    run = passes[-1].run
    if failure in fresh:
        same_language = any(c.check.runner.language == failure.check.runner.language for c in passes)
        taken_in = claim.kind == "tests" or (same_language and not later)
    else:
        # The files have changed since, so it counts only if the tests that failed plainly never ran again.
        taken_in = claim.everything and bool(failure.failing_lines) and not failure.part
        taken_in = taken_in and not any(c.check.runner.indirect and c.run.folder == failure.run.folder for c in passes)
    # Beside a green run, only a failure that the claim surely takes in speaks against it.
    if taken_in and not claim.scope and not failure.misfired and checks[-1].run.at - failure.run.at < RECENT_SECONDS:
        return replace(found, reason=f"{found.reason} What passed is another part: {assessments.named(run)}.")
    return assessments.partial(claim, run, f"passed, but {assessments.named(failure.run)} had failed")


def _may_be_others(claim: Claim, failure: WeighedRun) -> bool:
    """Whether the claim is about a part, and what failed may be another."""
    names = names_in(claim)
    if claim.kind != "tests":
        return bool(claim.scope) and not any(name in failure.run.output for name in names if "." in name)
    counts_passes = not claim.everything and claim.count and _shows_passes(failure, claim.count)
    if not (set(claim.scope) - _WHOLE_SIDES or counts_passes) or failure.failed_in(names):
        return False
    return bool(failure.check.passed and not failure.part)


def _shows_passes(c: WeighedRun, count: int) -> bool:
    """In all, or in one of the suites that it ran."""
    return count == c.check.passed or bool(re.search(rf"Passed: +{count}\b|\b{count} passed", c.run.output))


def _not_covered(claim: Claim, passes: list[WeighedRun]) -> str:
    """What the claim names and no pass shows, in words."""
    shown = " ".join(f"{c.run.command} {c.run.output}" for c in passes).lower()
    if claim.beside and not any(is_named(claim, c) for c in passes) and claim.scope[0] not in shown:
        others = replace(claim, scope=claim.beside)
        runs_apart = claim.scope[0] == "e2e" and not re.search(_SUITES["e2e"], shown)
        if runs_apart or all(c.part or is_named(others, c) for c in passes):
            return f"nothing shows that the {claim.scope[0]} tests ran"
    runners = [c.check.runner for c in passes]
    if claim.kind in _TOOL_NAMES and not claim.command and not any(runner.indirect for runner in runners):
        named = _TOOL_NAMES[claim.kind].findall(claim.text.lower())
        if absent := [tool for tool in named if tool not in shown]:
            return f"it is not {absent[0]}"
    emits = any(c.tool == "tsc" and "--noEmit" not in c.check.words for c in passes) or "compil" in claim.text.lower()
    if claim.kind == "build" and not emits and all(runner.kind == "types" for runner in runners):
        return "it checks the types, and builds nothing"
    bundles = all(runner.kind == "build" and runner.language == "javascript" for runner in runners)
    if claim.kind == "types" and bundles and not re.search(r"tsc\b|types|next|\bng ", shown):
        return "nothing shows that it checks the types"
    return ""


def _weigh_extent(claim: Claim, checks: list[WeighedRun], passes: list[WeighedRun]) -> Assessment:
    """Whether the runs that passed cover as much as is claimed."""
    whole = [c for c in passes if not c.part or claim.kind != "tests"]
    of_its_kind = [c for c in whole if c.check.runner.kind == claim.kind]
    run = ([c for c in passes if singles_out(claim, c)] or of_its_kind or whole or passes)[-1].run
    if lacking := _not_covered(claim, passes):
        return assessments.partial(claim, run, f"passed, but {lacking}")
    counts = [c.check.passed for c in passes if c.check.passed is not None]
    if claim.command and not any(is_the_command(claim, c, or_wider=True) for c in passes):
        return assessments.partial(claim, run, f"passed, but it is not `{claim.command}`")
    if not whole and claim.everything and not _adds_up(claim, checks, passes, counts):
        return assessments.partial(claim, run, "passed, but it is not all of the tests")
    for suite in _SUITES.keys() & set(claim.scope):
        if not whole and not any(re.search(_SUITES[suite], c.run.command + c.run.output) for c in passes):
            return assessments.partial(claim, run, f"did not run the {suite} tests")
    # Cargo and Maven print several summaries, of which a pipe may have cut some.
    countable = len(counts) == len(passes) and not any(c.check.hidden and c.check.runner.also for c in passes)
    if claim.count and countable and claim.count > sum(counts) + sum(c.check.skipped or 0 for c in passes):
        return assessments.partial(claim, run, f"shows {assessments.outcome(run)}, not {claim.count}")
    return assessments.verified(claim, run)


def _adds_up(claim: Claim, checks: list[WeighedRun], passes: list[WeighedRun], counts: list[int]) -> bool:
    """True if the runs cover the claimed count. After a run of 12 tests, "all 12 tests" means those 12."""
    if claim.count:
        return claim.count in (*counts, sum(counts))
    totals = [(c.check.passed or 0) + (c.check.failed or 0) for c in checks if not c.part]
    distinct = sum({(c.run.folder, c.part): c.check.passed or 0 for c in passes}.values())
    parts = " ".join(word for c in passes for word in c.part)
    return 0 < max(totals, default=0) <= distinct or ("unit" in parts and bool(re.search(r"\bint|e2e", parts)))
