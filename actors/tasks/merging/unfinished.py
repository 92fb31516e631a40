"""Operations that git has begun and not finished. A merge must not run into one."""

from pathlib import Path

from talkak.actors.common.checkouts import linked_worktrees
from talkak.actors.common.git import git, git_fields
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.wording import few_paths
from talkak.proto.errors import Refused

_BY_FILE = {
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "MERGE_HEAD": "merge",
    "BISECT_LOG": "bisect",
}
_BY_REF = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}  # with reftable, these are no files
# While it rebases or bisects a branch, a checkout is on no branch. These files name the branches that it will set.
_BRANCH_FILES = {
    "rebase-merge/head-name": "rebase",
    "rebase-merge/update-refs": "rebase",
    "rebase-apply/head-name": "rebase",
    "BISECT_START": "bisect",
}


async def refuse_unfinished(checkout: Checkout) -> None:
    if command := await _operation(checkout):
        raise Refused(f"A `git {command}` is unfinished in {checkout.root}. {_remedy(command)}")
    if unmerged := await git_fields(checkout.root, "ls-files", "-z", "--unmerged"):
        paths = few_paths({entry.partition("\t")[2] for entry in unmerged})
        raise Refused(f"{checkout.root} has unresolved conflicts in {paths}. Resolve them and `git add` them first.")
    if (lock := checkout.git_dir / "index.lock").exists():
        raise Refused(f"Another git is at work in {checkout.root}. Wait for it or, if none runs, delete {lock}.")


async def refuse_between_branches(checkout: Checkout) -> None:
    """A task that began during a rebase or a bisect would have no branch to merge into."""
    if (command := await _operation(checkout)) in ("rebase", "bisect"):
        raise Refused(f"A `git {command}` is unfinished in {checkout.root}, so it is on no branch. {_remedy(command)}")


def refuse_reserved_branch(repo: Path, branch: str) -> None:
    """Raise if a rebase or a bisect in any of the repo's checkouts is going to set `branch`."""
    for place, git_dir in ((repo.parent, repo), *linked_worktrees(repo).items()):
        for name, command in _BRANCH_FILES.items():
            if {branch, f"refs/heads/{branch}"} & set(_text(git_dir / name).split()):
                raise Refused(f"A `git {command}` of {branch} is unfinished in {place}. {_remedy(command)}")


async def _operation(checkout: Checkout) -> str | None:
    if found := next((command for name, command in _BY_FILE.items() if (checkout.git_dir / name).exists()), None):
        return found
    answers = await git(checkout.root, "cat-file", "--batch-check", stdin="\n".join(_BY_REF).encode())
    for command, answer in zip(_BY_REF.values(), answers.splitlines(), strict=True):
        if not answer.endswith("missing"):
            return command
    # Between two commits of a series, only the list of those to come is left.
    to_come = _text(checkout.git_dir / "sequencer/todo")
    return ("revert" if to_come.startswith("revert") else "cherry-pick") if to_come else None


def _remedy(command: str) -> str:
    if command == "bisect":
        return "End it with `git bisect reset` first."
    return f"End it with `git {command} --continue` or `--abort` first."


def _text(file: Path) -> str:
    return file.read_text(errors="replace").strip() if file.is_file() else ""
