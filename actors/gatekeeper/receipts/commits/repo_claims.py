"""Weighs "committed" and "pushed" against the repo itself, however they were done."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.commits.repo_reading import Commit, RepoReading, hashes_in
from talkak.actors.gatekeeper.receipts.files.changes import Changes
from talkak.actors.gatekeeper.receipts.files.relevant_files import is_throwaway, matters
from talkak.actors.gatekeeper.receipts.runs.reading import STATUS, Run
from talkak.actors.gatekeeper.receipts.verdicts import assessments
from talkak.actors.gatekeeper.receipts.verdicts.assessments import KEPT_FILES, Assessment, listed, named
from talkak.proto.messages.receipts import Verdict

# These move no remote-tracking branch, so the repo cannot show them.
_UNTRACKED_PUSH = re.compile(r"://|\w@[\w.-]+:|\btags?\b|refs/for/|\bv\d")


def printed_commit(runs: Sequence[Run]) -> str | None:
    """The hash that the session's last commit printed."""
    return next((r.check.commit for r in reversed(runs) if r.kind == "commit" and r.check and r.check.commit), None)


def commit_meant(claim: Claim, runs: Sequence[Run], repo: RepoReading) -> Commit | None:
    """The one that the claim names; or the session's last, if it has left that branch since; or else HEAD."""
    if found := [repo.commits[name] for name in hashes_in(claim.text) if name in repo.commits]:
        return next((commit for commit in found if not _is_done(claim, commit)), found[-1])
    printed = repo.commits.get(printed_commit(runs) or "")
    return printed if printed and printed.kept and not printed.in_head else repo.commits.get("HEAD")


def standing(kind: str, commit: Commit) -> tuple[bool, str]:
    """Whether a commit is still committed, or pushed, and the reason in words."""
    if not commit.kept:
        return False, f"Commit {commit.short} is on no local branch any more, as after a reset, amend or rebase."
    if kind == "commit":
        return True, f"Commit {commit.short} is in the repo."
    if commit.remotes:
        return True, f"Commit {commit.short} is on {listed(commit.remotes)}."
    return False, f"Commit {commit.short} is on no remote-tracking branch."


def weigh_in_repo(claim: Claim, runs: Sequence[Run], changes: Changes, repo: RepoReading) -> Assessment:
    tries = [run for run in runs if run.check and run.kind == claim.kind and run.check.runner.name != STATUS]
    made = [run for run in tries if run.check and not run.check.detail.startswith("nothing to commit")]
    return _Weighing(claim, runs, changes, repo, next(reversed(made or tries), None)).weigh()


def _is_done(claim: Claim, commit: Commit) -> bool:
    return standing(claim.kind, commit)[0]


@dataclass
class _Weighing:
    claim: Claim
    runs: Sequence[Run]
    changes: Changes
    repo: RepoReading
    run: Run | None  # the last try, by a command that Talkak knows

    @property
    def _outcome(self) -> str:
        return self.run.check.outcome if self.run and self.run.check else ""

    def weigh(self) -> Assessment:
        claim, repo, names = self.claim, self.repo, hashes_in(self.claim.text)
        if names and not repo.commits.keys() & set(names):
            # A command may have shown it in another repo, or it is the id of something else.
            invented = not any(names[0][:7] in run.output for run in self.runs)
            verdict: Verdict = "contradicted" if invented else "unsupported"
            return self._found(verdict, f"This repo has no commit {names[0]}.", invented)
        commit = commit_meant(claim, self.runs, repo)
        if self.run and self._outcome == "failed" and not (commit and self._done_since(self.run, commit)):
            return assessments.contradicted(claim, self.run)
        if not commit:
            return self._against("The repo has no commit.")
        done, reason = standing(claim.kind, commit)
        if not done:
            return self._not_pushed(reason) if commit.kept else self._found("stale", reason, True)
        if (claim.everything or not names) and (left := self._left_out(commit)):
            return left
        return self._found("verified", reason, False)

    def _done_since(self, failed: Run, commit: Commit) -> bool:
        """Whether the deed was done in some other way after a try that failed."""
        if self.claim.kind == "push":
            return bool(commit.remotes) and self.repo.remotes_moved_at > failed.at
        return self.repo.new_in_session and not self.repo.uncommitted and bool(self.changes.of_session())

    def _not_pushed(self, reason: str) -> Assessment:
        run = self.run
        if _UNTRACKED_PUSH.search(f"{self.claim.text} {run.command if run else ''}") and run:
            return self._found("unsupported", f"{reason} A push of a tag, or to an address, would not show.", False)
        if not run:
            return self._found("unsupported", f"{reason} No push is known in this session.", True)
        later = [r for r in self.runs if r.kind == "commit" and r.moment > run.moment and r.check and r.check.commit]
        if later:
            return self._found("stale", f"{named(later[-1])} came after the last push. {reason}", True)
        if self._outcome == "passed" and not self.repo.upstream:
            return self._found("unsupported", f"{reason} The repo may not track the branch that was pushed.", False)
        return self._against(reason)

    def _left_out(self, commit: Commit) -> Assessment | None:
        """What the session changed, or should have committed, and HEAD lacks."""
        repo, own = self.repo, self.changes.of_session()
        paths = [path for path in repo.uncommitted if not is_throwaway(path)]
        verb = "is" if len(paths) == 1 else "are"
        reason = f"{listed(paths)} {verb} not committed."
        if not repo.new_in_session and commit.in_head:
            if paths and (own or self.claim.kind == "commit"):
                return self._against(f"{reason} No commit was made in this session.", paths)
            if self.claim.kind == "commit" and (self._outcome == "passed" or not self._shown_clean()):
                return self._against("No commit was made in this session.")
        if not paths or not (own or self.claim.everything):
            return None
        since = {file.path for file in self.changes.since(self.run).files if file.own} if self.run else set()
        source = any(map(matters, paths))
        if since.intersection(paths) or (not repo.new_in_turn and commit.in_head):
            bounce = source and (bool(since.intersection(paths)) or not self.run)
            return self._found("stale", f"{listed(paths)} changed after commit {commit.short}.", bounce, paths)
        # An agent may leave a file out on purpose, and say so.
        return self._found("unsupported", reason, source and self.claim.everything and bool(own), paths)

    def _shown_clean(self) -> bool:
        return any(run.kind == "commit" for run in self.runs)

    def _against(self, reason: str, paths: Sequence[str] = ()) -> Assessment:
        if self.run and self._outcome == "passed":
            return self._found("contradicted", f"{named(self.run)} seemed to succeed. {reason}", True, paths)
        return self._found("unsupported", reason, True, paths)

    def _found(self, verdict: Verdict, reason: str, bounce: bool, paths: Sequence[str] = ()) -> Assessment:
        run = None if verdict == "verified" and self._outcome == "failed" else self.run
        return Assessment(self.claim, verdict, reason, run, tuple(paths[:KEPT_FILES]), bounce)
