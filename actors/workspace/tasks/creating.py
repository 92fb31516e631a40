"""Makes a task's branch and worktree, or nothing."""

import asyncio
import contextlib
import shutil
from pathlib import Path

from talkak.actors.common.git import GitFailed, git
from talkak.actors.workspace.tasks.checkout import Checkout
from talkak.proto.errors import Invalid, Refused
from talkak.proto.messages.workspace import Project, Worktree

INCLUDE_FILE = ".worktreeinclude"
# The user asked for this checkout, so a partial clone may fetch what it lacks.
MAY_FETCH = {"GIT_NO_LAZY_FETCH": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
CHECKOUT_SECONDS = 500


async def plan(source: Checkout, project: Project, name: str, home: Path) -> Worktree:
    """Raise for whatever would stop the task, before anything is made."""
    head, branch, valid, branches = await asyncio.gather(
        source.commit(),
        source.branch(),
        source.ask("check-ref-format", "--normalize", f"refs/heads/{name}"),
        git(source.root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"),
    )
    if head is None:
        raise Refused(f"{source.root} has no commit to branch from. Make a first commit.")
    if valid != f"refs/heads/{name}" or name.startswith("-") or name in ("HEAD", "@"):
        raise Invalid(f"{name!r} is not a valid branch name. Use letters, digits, dashes and slashes, as in fix/login.")
    for other in (*branches.splitlines(), *(worktree.name for worktree in project.worktrees)):
        if f"{other}/".startswith(f"{name}/") or name.startswith(f"{other}/"):
            raise Refused(f"The name {name!r} is taken by the branch {other!r}. Choose another.")
    path = home.resolve() / f"{source.root.name[:40]}-{project.id}" / name
    if path.exists():
        raise Refused(f"The folder {path} is taken. Choose another name, or remove that folder.")
    return Worktree(name=name, path=str(path), repo=str(source.root), base=branch or head)


async def create(worktree: Worktree) -> None:
    source, target = Path(worktree.repo), Path(worktree.path)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    add = ("worktree", "add", "--quiet", "--no-track", "-b", worktree.name, worktree.path, "HEAD")
    await git(source, *add, env=MAY_FETCH, seconds=CHECKOUT_SECONDS)
    await asyncio.to_thread(_copy, await _included(source), source, target)


async def undo(worktree: Worktree) -> None:
    """Take back a `create` that no pane has used."""
    for command in (("worktree", "remove", "--force", worktree.path), ("branch", "--delete", worktree.name)):
        with contextlib.suppress(GitFailed):
            await git(worktree.repo, *command)


async def _included(source: Path) -> list[str]:
    """The ignored files that .worktreeinclude names, in gitignore's syntax."""
    if not (source / INCLUDE_FILE).is_file():
        return []
    named = await git(source, "ls-files", "-z", "--others", "--ignored", f"--exclude-from={INCLUDE_FILE}")
    listed = "".join(f"./{path}\0" for path in named.split("\0") if path).encode()
    check = ("check-ignore", "-z", "--stdin")
    return (await git(source, *check, stdin=listed, ok=(0, 1), env={"GIT_LITERAL_PATHSPECS": "0"})).split("\0")[:-1]


def _copy(paths: list[str], source: Path, target: Path) -> None:
    for path in paths:
        copy = target / path
        # A link that the branch holds must not lead a copy out of the worktree.
        if not path.endswith("/") and copy.resolve().is_relative_to(target) and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, copy, follow_symlinks=False)
