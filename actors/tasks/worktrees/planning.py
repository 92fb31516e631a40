"""Decides a new task's name, branch, base and first commit, and raises for whatever would stop it."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from talkak.actors.common.folders import existing_folder
from talkak.actors.common.git import GitFailed, git
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.common.masking import mask
from talkak.actors.tasks.git.checkout import Checkout, worktrees_of
from talkak.actors.tasks.git.remotes import remotes_of
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.life.naming import name_of
from talkak.actors.tasks.merging.unfinished import refuse_between_branches
from talkak.actors.tasks.worktrees.locating import MOVED_REMEDY
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.messages.task_actions import TaskStart
from talkak.proto.messages.tasks import Notice
from talkak.proto.messages.workspace import Project, Workspace, Worktree


@dataclass
class Plan:
    worktree: Worktree
    start: str | None  # where its branch is made; None if the branch exists
    tracked: dict[str, str] = field(default_factory=dict)  # local branches to make first, each with its remote one
    notices: list[Notice] = field(default_factory=list)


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


async def plan(source: Checkout, project: Project, asked: TaskStart, title: str, home: Path) -> Plan:
    if any(mask(name) != name for name in (asked.name or "", asked.branch or "", asked.base or "")):
        raise Invalid("That name seems to hold a secret, and would be stored as a branch and a folder. Choose another.")
    if await source.commit() is None:
        raise Refused(f"{source.root} has no commit to branch from. Make a first commit.")
    branches, tracked = await _Branches.of(source), {}
    base, start = await _base(source, branches, asked.base)
    if start.startswith("refs/remotes/") and base not in branches.local:
        tracked[base] = start
    branch, remote = await branches.find(asked.branch) if asked.branch is not None else ("", None)
    if asked.branch is not None and not branch:
        raise NotFound(f"There is no branch {asked.branch!r}, here or on a remote. For a new one, use --name.")
    tasks = [task.name for task in project.worktrees]
    folder = home.resolve() / f"{source.root.name[:40]}-{project.id}"
    taken = [*branches.local, *branches.remote, *tasks, *(path.name for path in folder.glob("*"))]
    name = asked.name if asked.name is not None else branch or name_of(title, taken)
    await _refuse_name(source, name, [*tasks, *(() if branch else branches.local)])
    if not branch and (remote := await branches.on_remote(name)):
        branch = name
    if branch:
        await _refuse_branch_in_use(source, branch, base)
    if remote and branch not in branches.local:
        tracked[branch] = remote
    if (folder / name).exists():
        raise Refused(f"The folder {folder / name} is taken. Choose another name, or remove that folder.")
    worktree = Worktree(name=name, path=str(folder / name), repo=str(source.root), base=base, branch=branch)
    notices = [] if start.startswith("refs/remotes/") else await _behind(source, "base", base)
    if branch in tracked:
        notices.append(Notice(kind="branch", text=f"It goes on with {tracked[branch].removeprefix('refs/remotes/')}."))
    elif branch:
        notices += await _behind(source, "branch", branch)
    return Plan(worktree, None if branch else start, tracked, notices)


@dataclass
class _Branches:
    source: Checkout
    local: set[str]
    remote: dict[str, list[str]]  # by a branch's name, the remotes that have it

    @staticmethod
    async def of(source: Checkout) -> "_Branches":
        refs = (await git(source.root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")).split()
        found = _Branches(source, set(), {})
        for _, kind, name in (ref.split("/", 2) for ref in refs):
            remote, _, branch = name.partition("/")
            if kind == "heads":
                found.local.add(name)
            elif branch != "HEAD":
                found.remote.setdefault(branch, []).append(remote)
        return found

    async def on_remote(self, name: str) -> str | None:
        """The remote branch that `git switch NAME` would track."""
        if not (remotes := self.remote.get(name)):
            return None
        preferred = await self.source.ask("config", "checkout.defaultRemote") or "origin"
        if len(remotes) > 1 and preferred not in remotes:
            raise Invalid(f"Several remotes have a branch {name!r}. Name one, as in {remotes[0]}/{name}.")
        return f"refs/remotes/{preferred if preferred in remotes else remotes[0]}/{name}"

    async def find(self, asked: str, *, fetch: bool = True) -> tuple[str, str | None]:
        """The local name of the branch that is meant, or nothing, and the remote branch if that is what is meant."""
        remote, _, rest = asked.partition("/")
        if asked in self.local:
            return asked, None
        if remote in self.remote.get(rest, ()):
            return rest, f"refs/remotes/{asked}"
        if found := await self.on_remote(asked):
            return asked, found
        if not fetch or not await _is_branch_name(self.source, asked):
            return "", None
        remotes = await remotes_of(self.source)
        for where, name in [(remote, rest)] if remote in remotes else [(each, asked) for each in remotes]:
            with contextlib.suppress(GitFailed):
                refspec = f"refs/heads/{name}:refs/remotes/{where}/{name}"
                await user_git(self.source.root, "fetch", "--quiet", "--no-tags", "--", where, refspec)
        self.remote = (await _Branches.of(self.source)).remote
        return await self.find(asked, fetch=False)


async def _base(source: Checkout, branches: _Branches, asked: str | None) -> tuple[str, str]:
    """The base, and what the task's branch starts at."""
    if asked is None:
        if (branch := await source.branch()) is None:
            await refuse_between_branches(source)
        if branch and mask(branch) != branch:
            raise Refused(
                f"The name of the branch in {source.root} seems to hold a secret. Rename it with `git branch -m`."
            )
        return branch or await source.commit() or "", "HEAD"
    commit = await source.commit(asked)
    branch, remote = await branches.find(asked, fetch=not commit)
    if branch:
        return branch, remote or f"refs/heads/{branch}"
    if not commit:
        raise NotFound(f"There is no branch {asked!r}, here or on a remote. See `git branch --all`.")
    return commit, commit


async def _is_branch_name(source: Checkout, name: str) -> bool:
    valid = await source.ask("check-ref-format", "--normalize", f"refs/heads/{name}")
    return valid == f"refs/heads/{name}" and not name.startswith("-") and name not in ("HEAD", "@")


async def _refuse_name(source: Checkout, name: str, taken: list[str]) -> None:
    if not await _is_branch_name(source, name):
        raise Invalid(f"{name!r} is not a valid branch name. Use letters, digits, dashes and slashes, as in fix/login.")
    for other in taken:
        if f"{other}/".startswith(f"{name}/") or name.startswith(f"{other}/"):
            remedy = (
                "Choose another, or go on with it: `talkak task new --branch`." if other == name else "Choose another."
            )
            raise Refused(f"The name {name!r} is taken by the branch {mask(other)!r}. {remedy}")


async def _refuse_branch_in_use(source: Checkout, branch: str, base: str) -> None:
    for listed in await worktrees_of(source.root):
        if listed.get("branch") == f"refs/heads/{branch}":
            raise Refused(f"{branch} is checked out in {listed['worktree']}. Switch that to another branch first.")
    if branch == base:
        raise Invalid(f"{branch} cannot be its own base. Name another with --base.")


async def _behind(source: Checkout, kind: Literal["base", "branch"], branch: str) -> list[Notice]:
    upstream = await source.ask("for-each-ref", "--format=%(upstream)", f"refs/heads/{branch}")
    upstream = upstream or f"refs/remotes/origin/{branch}"
    if not upstream.startswith("refs/remotes/") or not await source.commit(upstream):
        return []
    count = int(await git(source.root, "rev-list", "--count", f"refs/heads/{branch}..{upstream}", "--"))
    name, commits = mask(upstream.removeprefix("refs/remotes/")), f"{count:,} commit{'s' * (count != 1)}"
    remedy = f"To start from there, use --base {name}." if kind == "base" else "Run `git pull` in the task."
    text = f"{branch} is {commits} behind {name}, as of your last fetch. {remedy}"
    return [Notice(kind=kind, text=text)] if count else []
