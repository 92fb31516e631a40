"""Gathers what a reply's claims are weighed against: the session's runs by tree, the files' content, and the repo."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.receipts.basis import Basis
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.commits.repo_claims import commit_meant, printed_commit
from talkak.actors.gatekeeper.receipts.commits.repo_reading import Repo, RepoReading, hashes_in
from talkak.actors.gatekeeper.receipts.files.changes import FileChange
from talkak.actors.gatekeeper.receipts.files.content_changes import (
    ContentChanges,
    Span,
    after,
    cannot_tell,
    compare,
    during,
)
from talkak.actors.gatekeeper.receipts.files.relevant_files import matters
from talkak.actors.gatekeeper.receipts.files.trees import Trees, top_of
from talkak.actors.gatekeeper.receipts.files.weakened_runs import failures_before, newly_left_out, weakened
from talkak.actors.gatekeeper.receipts.runs.reading import Run
from talkak.actors.gatekeeper.receipts.runs.store import EvidenceStore, SessionState
from talkak.actors.gatekeeper.receipts.turn_end import TurnEnd
from talkak.actors.gatekeeper.receipts.verdicts.assessments import Assessment
from talkak.actors.gatekeeper.receipts.verdicts.claim_trees import Whereabouts, trees_of_claim
from talkak.actors.gatekeeper.receipts.verdicts.weigh import weigh
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import TalkakError

GIT_KINDS = ("commit", "push")
WAIT_SECONDS = 1.5  # in all, for `checkpoints` and git; the hook waits a little longer
MAX_TREES = 8
MAX_BASIS_RUNS = 10


class Finding(NamedTuple):
    assessment: Assessment
    tree: str
    basis: Basis | None = None  # None if no later change can alter the verdict
    weakened: tuple[str, ...] = ()


class Weighing:
    """For one reply. Call `look` first."""

    def __init__(
        self, actor: Actor, evidence: EvidenceStore, granted: Sequence[str], stop: TurnEnd, state: SessionState
    ) -> None:
        self._actor, self._evidence, self._session, self._state = actor, evidence, stop.session, state
        self._deadline, self._trees = time.monotonic() + WAIT_SECONDS, Trees(granted)
        self._home = top_of(state.cwd or stop.cwd, granted)
        self._writes = evidence.writes(stop.session)
        self._runs: list[tuple[Run, str]] = []
        self._changes: dict[str, ContentChanges] = {}
        self._worked: dict[str, float] = {}
        self._own_unknown: set[str] = set()  # trees in which only the recorded edits are known
        self.changed_files = state.changed_files  # in this turn

    async def look(self, claims: Sequence[Claim]) -> None:
        runs = self._evidence.log(self._session).runs if claims else []
        self._runs = [(run, self._tree_of(run)) for run in runs]
        recent = [self._home, *(tree for _, tree in reversed(self._runs))]
        trees = list(dict.fromkeys([*list(self._writes)[:MAX_TREES], *recent]))[: 2 * MAX_TREES]
        await asyncio.gather(*(self._look_at(tree, bool(claims)) for tree in trees))

    async def findings(self, claims: Sequence[Claim]) -> list[Finding]:
        """One for each kind of claim, tree and reason."""
        found: dict[object, Finding] = {}
        where = Whereabouts(self._home, self._state.turn_at, self._worked)
        for claim in claims:
            ran_in = [tree for run, tree in self._runs if _bears_on(claim, run) and tree in self._changes]
            for tree in trees_of_claim(where, ran_in):
                weighing = self._in_repo(claim, tree) if claim.kind in GIT_KINDS else self._in_files(claim, tree)
                if finding := await weighing:
                    finding = _placed(finding, self._home, ran_in)
                    found.setdefault((claim.kind, tree, finding.assessment.reason), finding)
        return list(found.values())

    @property
    def _seconds_left(self) -> float:
        return max(0.1, self._deadline - time.monotonic())

    def _tree_of(self, run: Run) -> str:
        # A program is often tried out from a temporary folder, but a check there ran on a copy.
        return (run.folder and self._trees.top(run.folder)) or (run.check and run.folder) or self._home

    async def _look_at(self, tree: str, claimed: bool) -> None:
        runs, writes = [run for run, own in self._runs if own == tree], self._writes.get(tree)
        spans: list[Span] = [span for run in runs for span in (during(run), after(run))]
        if writes and claimed:
            spans += [(writes.first_at, None), (writes.first_in_turn_at, None)]
        elif writes and writes.turn_at >= self._state.turn_at and not self.changed_files:
            spans.append((writes.first_in_turn_at, None))
        compared = await compare(self._actor, tree, spans, self._seconds_left)
        recorded = self._evidence.edits(tree, self._session)
        changes = self._changes[tree] = ContentChanges(compared, self._session, runs, recorded=recorded)
        if not writes:
            changes.own = recorded.of_session()
            return

        def own_since(at: float) -> list[FileChange]:
            found = compared.get((at, None))
            if not found or found.unknown:
                self._own_unknown.add(tree)
                return recorded.of_session()
            edited = {change.path for change in recorded.of_session()}
            own = (c for c in found.changes if self._session in c.sessions or c.path in edited)
            return [FileChange(c.path, c.cosmetic) for c in own if c.path not in changes.outputs]

        changes.own, last_turn = own_since(writes.first_at), own_since(writes.first_in_turn_at)
        if any(matters(change.path) and self._belongs_to(tree, change) for change in last_turn):
            self._worked[tree] = writes.turn_at
        elif any(self._belongs_to(tree, change) for change in changes.own):
            self._worked[tree] = 0
        known = (found := compared.get((writes.first_in_turn_at, None))) and not found.unknown
        self.changed_files |= bool(known and last_turn and writes.turn_at >= self._state.turn_at)

    def _belongs_to(self, tree: str, change: FileChange) -> bool:
        """False for a file of a repo inside the tree, as that repo gets its own verdict."""
        top = self._trees.top(f"{tree}/{change.path}".rpartition("/")[0])
        return top == tree or top not in self._writes

    async def _in_files(self, claim: Claim, tree: str) -> Finding | None:
        changes = self._changes[tree]
        if not (assessment := weigh(claim, changes.runs, changes)) or not (run := assessment.run):
            return Finding(assessment, tree) if assessment else None
        content = changes.content(run)
        if assessment.verdict == "stale" and content.doubtful.issuperset(assessment.changed):
            assessment = replace(assessment, bounce=False)
        if run.check and run.check.outcome != "passed":
            return Finding(assessment, tree)
        basis = _basis(assessment, run, changes)
        failures = failures_before(run, changes.runs, changes, self._state.turn_at) if run.kind == "tests" else []
        try:
            lost = await weakened(self._actor, tree, failures, run, self._seconds_left)
            lost = lost or (newly_left_out(run, changes.runs) if run.kind == "tests" else [])
        except TalkakError:
            why = cannot_tell("it could not read which tests changed")
            unsure = Assessment(claim, "unsupported", f"{assessment.reason} {why}.", run)
            return Finding(unsure if assessment.verdict == "verified" else assessment, tree)
        return Finding(assessment, tree, basis, tuple(map(mask, lost)))

    async def _in_repo(self, claim: Claim, tree: str) -> Finding | None:
        changes, state = self._changes[tree], self._state
        hashes = [*hashes_in(claim.text), *filter(None, [printed_commit(changes.runs)])]
        paths = [change.path for change in changes.of_session()] or None
        try:
            if not self._trees.granted(tree):
                raise TalkakError(f"{tree} is not granted")
            reader = Repo(tree, self._seconds_left)
            repo = await reader.read(hashes, paths, state.began_at, state.turn_at)
            if tree in self._own_unknown and not repo.uncommitted and await reader.uncommitted(None):
                raise TalkakError("it has uncommitted changes, and no checkpoint shows whose they are")
        except (TalkakError, OSError) as error:
            repo = RepoReading(unknown=str(error).rstrip("."))
        if not (assessment := weigh(claim, changes.runs, changes, repo)):
            return None
        commit = commit_meant(claim, changes.runs, repo)
        # A commit that lacks only its push bears the claim out once anyone pushes it.
        awaits_push = claim.kind == "push" and commit and commit.kept and not commit.remotes and not repo.uncommitted
        followed = commit and (assessment.verdict == "verified" or awaits_push)
        return Finding(assessment, tree, Basis(claim, commit=commit.hash) if commit and followed else None)


def _basis(assessment: Assessment, run: Run, changes: ContentChanges) -> Basis | None:
    """The runs that give the same verdict by themselves: if that is enough, those that ran on the same files."""
    difference, claim = changes.since(run), replace(assessment.claim, admitted=frozenset())
    if assessment.verdict == "contradicted" or (assessment.verdict == "unsupported" and not difference.unknown):
        return None
    bearing = [other for other in changes.runs if _bears_on(claim, other) and other.moment != run.moment]
    alike = [other for other in bearing if changes.since(other) == difference]
    for others in (alike[-MAX_BASIS_RUNS:], bearing):
        runs = sorted([*others, run], key=lambda one: one.moment)
        if (again := weigh(claim, runs, changes)) and again.verdict == assessment.verdict:
            return Basis(claim, runs, sorted(changes.outputs))
    return Basis(claim, list(changes.runs), sorted(changes.outputs))


def _bears_on(claim: Claim, run: Run) -> bool:
    if claim.kind == "work":
        return run.kind not in GIT_KINDS
    return run.check is not None and claim.kind in (run.kind, *run.check.runner.also)


def _placed(finding: Finding, home: str, ran_in: Sequence[str]) -> Finding:
    """Names the tree, where that is not plain. A run in another tree is no evidence, but something did run."""
    assessment, tree = finding.assessment, finding.tree
    if assessment.verdict == "unsupported" and not assessment.run and ran_in and tree not in ran_in:
        reason = f"It ran in {ran_in[-1]}, which says nothing of {tree}."
        if assessment.claim.kind in GIT_KINDS:
            reason = f"{assessment.reason} That was in {tree}; the command ran in {ran_in[-1]}."
        return finding._replace(assessment=replace(assessment, reason=reason, bounce=False))
    if tree != home or set(ran_in) - {tree}:
        return finding._replace(assessment=replace(assessment, reason=f"{assessment.reason} That was in {tree}."))
    return finding
