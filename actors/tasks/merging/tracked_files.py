"""A pass holds for a commit only if the set-up and the check left its files as they were."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from talkak.actors.common.git import NO_DRIVERS, git_command, git_fields
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.wording import few_paths
from talkak.proto.messages.checks import CheckResult

_DIFF = ("-c", "diff.autoRefreshIndex=true", "diff", "-z", "--name-only", "--ignore-submodules=untracked", *NO_DRIVERS)


@dataclass(frozen=True)
class TrackedFiles:
    copy: Checkout
    commit: str
    at_first: set[str]  # git takes a file for changed from the start if it was committed against its attributes

    @staticmethod
    async def of(copy: Checkout, commit: str) -> "TrackedFiles":
        return TrackedFiles(copy, commit, set(await git_fields(copy.root, *_DIFF, commit, "--")))

    @property
    def after_setup(self) -> str:
        """A command that lists the changed files, for `judged`."""
        listing = shlex.join(git_command(self.copy.root, *_DIFF, self.commit, "--"))
        return f"{listing} >{shlex.quote(str(self._listed))}"

    async def judged(self, result: CheckResult) -> CheckResult:
        """The result or, if it is a pass on other files than the commit's, one that names those."""
        if not result.passed:
            return result
        by_setup = os.fsdecode(self._listed.read_bytes()).split("\0")[:-1] if self._listed.exists() else []
        if changed := set(by_setup) - self.at_first:
            step, example = "set-up command", "`npm ci` or `uv sync --frozen`"
        elif changed := set(await git_fields(self.copy.root, *_DIFF, self.commit, "--")) - self.at_first:
            step, example = "check", "`ruff check --no-fix`"
        else:
            return result
        reason = (
            f"The {step} changed the tracked {few_paths(changed)}, so what passed is not what would be merged. "
            f"Run it and commit what it writes, or give it a form that changes no tracked file, such as {example}."
        )
        return result.model_copy(update={"outcome": "changed_files", "reason": reason})

    @property
    def _listed(self) -> Path:
        return self.copy.git_dir / "changed-by-setup"
