"""Makes a task's branch and worktree, or nothing."""

import asyncio
import contextlib
import shutil
from pathlib import Path

from talkak.actors.common.checkouts import own_dir
from talkak.actors.common.folders import existing_folder
from talkak.actors.common.git import GitFailed, git, git_fields, ignored_among
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.common.masking import mask
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.merging.unfinished import refuse_between_branches
from talkak.actors.tasks.worktrees.locating import MOVED_REMEDY
from talkak.actors.tasks.worktrees.notes import TaskNote, write_note
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.messages.workspace import Project, Workspace, Worktree

INCLUDE_FILE = ".worktreeinclude"


async def find_source(workspace: Workspace, project: Project, asked: str | None) -> tuple[Path, Checkout]:
    """The folder that a task starts from, and the checkout around it."""
    if not asked and project.folders and not Path(project.folders[0]).is_dir():
        raise NotFound(f"The folder {project.folders[0]} of {project.name} is missing. {MOVED_REMEDY}.")
    folder, granted = existing_folder(asked or next(iter(project.folders), "/")), GrantedFolders.of(workspace)
    if granted.owner(folder) is None:
        raise Refused(f"{folder} is in no project. Grant it with `talkak project add`.")
    if (source := await Checkout.granted(folder, granted)) is None:
        raise Refused(f"{folder} is not in a git repo, and a task needs one. Run `git init` there and commit.")
    if not source.whole:
        raise Refused(
            f"A task copies the whole repo, and this one begins above the grant, at {source.root}. Grant that "
            f"folder with `talkak project add --to {project.id}`, or run `git init` in {folder}."
        )
    return Path(folder), source


async def plan(source: Checkout, project: Project, name: str, home: Path) -> Worktree:
    """Raise for whatever would stop the task, before anything is made."""
    if mask(name) != name:
        raise Invalid("That name seems to hold a secret, and would be stored as a branch and a folder. Choose another.")
    head, branch, valid, branches = await asyncio.gather(
        source.commit(),
        source.branch(),
        source.ask("check-ref-format", "--normalize", f"refs/heads/{name}"),
        git(source.root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"),
    )
    if head is None:
        raise Refused(f"{source.root} has no commit to branch from. Make a first commit.")
    if branch is None:
        await refuse_between_branches(source)
    if branch and mask(branch) != branch:
        raise Refused(
            f"The name of the branch in {source.root} seems to hold a secret. Rename it with `git branch -m`."
        )
    if valid != f"refs/heads/{name}" or name.startswith("-") or name in ("HEAD", "@"):
        raise Invalid(f"{name!r} is not a valid branch name. Use letters, digits, dashes and slashes, as in fix/login.")
    for other in (*branches.splitlines(), *(worktree.name for worktree in project.worktrees)):
        if f"{other}/".startswith(f"{name}/") or name.startswith(f"{other}/"):
            raise Refused(f"The name {name!r} is taken by the branch {mask(other)!r}. Choose another.")
    path = home.resolve() / f"{source.root.name[:40]}-{project.id}" / name
    if path.exists():
        raise Refused(f"The folder {path} is taken. Choose another name, or remove that folder.")
    return Worktree(name=name, path=str(path), repo=str(source.root), base=branch or head)


async def create(source: Checkout, worktree: Worktree) -> None:
    target = Path(worktree.path)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    await user_git(source.root, "worktree", "add", "--quiet", "--no-track", "-b", worktree.name, worktree.path, "HEAD")
    included = await included_files(source.root)
    copied = [path.encode(errors="replace").decode() for path in included]
    write_note(own_dir(target), TaskNote(name=worktree.name, base=worktree.base, repo=worktree.repo, copied=copied))
    await check_out_submodules(source, target)
    await asyncio.to_thread(_copy, included, source.root, target)


async def undo(worktree: Worktree) -> None:
    """Take back a `create` that no pane has used."""
    for command in (("worktree", "remove", "--force", worktree.path), ("branch", "--delete", worktree.name)):
        with contextlib.suppress(GitFailed):
            await git(worktree.repo, *command)


async def included_files(source: Path) -> list[str]:
    """The ignored files that .worktreeinclude names, in gitignore's syntax."""
    if not (source / INCLUDE_FILE).is_file():
        return []
    named = await git_fields(source, "ls-files", "-z", "--others", "--ignored", f"--exclude-from={INCLUDE_FILE}")
    return await ignored_among(source, named)


async def check_out_submodules(source: Checkout, target: Path, tree: str = "HEAD", *, optional: bool = False) -> None:
    """Clone the submodules that are checked out in `source` from there, which needs no network and no login.

    With `optional`, a submodule whose commit is not there stays empty.
    """
    for path, original in (await source.submodules()).items():
        commit = (await git(target, "rev-parse", "--verify", "--quiet", f"{tree}:{path}", ok=(0, 1))).strip()
        if not commit or (target / path / ".git").exists():  # it is only staged, or a hook has checked it out
            continue
        if not await original.commit(commit):
            if optional:
                continue
            raise Refused(f"The submodule {original.root} is out of date. Run `git submodule update` first.")
        clone = target / path
        await user_git(target, "clone", "--quiet", "--no-checkout", "--origin=origin", str(original.root), str(clone))
        if url := await original.ask("config", "remote.origin.url"):
            await git(clone, "remote", "set-url", "--", "origin", url)
        await user_git(clone, "checkout", "--quiet", "--detach", commit)
        await check_out_submodules(original, clone, optional=optional)


def _copy(paths: list[str], source: Path, target: Path) -> None:
    for path in paths:
        copy = target / path
        # A link that the branch holds must not lead a copy out of the worktree.
        if not path.endswith("/") and copy.resolve().is_relative_to(target) and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, copy, follow_symlinks=False)
