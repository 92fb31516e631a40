"""A pane's work against its base, and comments on it."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from talkak.actors.common.grants import GrantedFolders
from talkak.actors.common.masking import mask
from talkak.actors.common.weakened_tests import with_warnings
from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.squashes import start_of_work
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.review.changes import changed_files
from talkak.actors.tasks.review.own_worktree import agents_own_worktree
from talkak.actors.tasks.review.reverting import revert_file
from talkak.actors.tasks.task_panes import agents_in, panes_opened_in, task_opened_in
from talkak.actors.tasks.task_records import task_settings
from talkak.actors.tasks.worktrees.locating import MOVED_REMEDY, task_checkout
from talkak.actors.tasks.worktrees.notes import copied_files
from talkak.actors.tasks.worktrees.removing.trash import Trash
from talkak.proto.errors import NotFound, Refused, Unavailable
from talkak.proto.message import Done
from talkak.proto.messages.record import OriginFind
from talkak.proto.messages.status import PaneSend
from talkak.proto.messages.tasks import ChangedFile, Comment, Reverted, Review, ReviewComment, ReviewGet, ReviewRevert
from talkak.proto.messages.terminal import TerminalList
from talkak.proto.messages.workspace import Pane, Workspace, Worktree

MAX_TRACED_FILES = 1000
RECORD_SECONDS = 2


class ReviewRequests:
    def __init__(self, actor: Actor, listing: TaskListing) -> None:
        self._actor, self._listing, self._records = actor, listing, listing.records

    async def get(self, request: ReviewGet) -> Review:
        pane, task, checkout, made = await self._subject(request)
        (base, described), branch = await asyncio.gather(_base(checkout, pane, task), checkout.branch())
        changed, _ = await asyncio.gather(
            changed_files(checkout, base, copied_files(checkout.git_dir), whole=request.whole),
            self._listing.contents.look([task.path] if task else []),
        )
        content = self._listing.contents.known.get(task.path) if task else None
        files = await asyncio.to_thread(with_warnings, changed)
        return Review(
            pane=pane.id,
            project=pane.project,
            root=str(checkout.root),
            only=[] if checkout.whole else list(checkout.parts),
            branch=mask(branch) if branch and checkout.whole else None,
            task=task.name if task and not made else None,
            base=described,
            content=content.tree if content else "",
            files=await self._with_prompts(checkout, files, since=0 if task else pane.created_at),
        )

    async def revert(self, request: ReviewRevert) -> Reverted:
        pane, task, checkout, _ = await self._subject(ReviewGet(pane=request.pane, project=request.project))
        panes = panes_opened_in(self._records.mirror.current, task) if task else [pane.id]
        if any(status.state in ("thinking", "tool", "blocked") for status in await agents_in(self._actor, panes)):
            raise Refused("The agent is in the middle of a turn. Let it finish, or interrupt it.")
        home, project = self._actor.home, await self._records.mirror.project(pane.project)
        base, _ = await _base(checkout, pane, task)
        reverted = await revert_file(checkout, base, request, Trash(home.trash, task_settings(home, project)))
        self._listing.contents.look_soon([task.path] if task else [])
        return reverted

    async def _subject(self, request: ReviewGet) -> tuple[Pane, Worktree | None, Checkout, bool]:
        """The last is true if the checkout is a worktree that the agent made."""
        workspace = await self._records.workspace()
        pane, task = await self._pane_and_task(workspace, request)
        checkout = await task_checkout(task) if task else await self._granted_checkout(workspace, pane)
        made = None
        for status in await agents_in(self._actor, [pane.id] if pane.id else []):
            made = await agents_own_worktree(self._actor, workspace, status, str(checkout.root))
        return pane, task, (made and await Checkout.at(made)) or checkout, bool(made)

    async def _pane_and_task(self, workspace: Workspace, request: ReviewGet) -> tuple[Pane, Worktree | None]:
        """For a task that has no pane, one with an empty id stands in."""
        if not any(task.name == request.pane for project in workspace.projects for task in project.worktrees):
            return workspace.pane(request.pane), task_opened_in(workspace, request.pane)
        task = await self._listing.find(request.pane, request.project)
        return workspace.pane(task.panes[0]) if task.panes else Pane(id="", project=task.project, cwd=task.path), task

    async def comment(self, request: ReviewComment) -> Done:
        pane = (await self._records.mirror.fresh()).pane(request.pane)
        if not await agents_in(self._actor, [pane.id]):
            raise Refused(f"No agent runs in pane {pane.id} to take the comments. Start one there first.")
        await self._actor.call(PaneSend(pane=pane.id, text=comments_prompt(request.comments)))
        return Done()

    async def _granted_checkout(self, workspace: Workspace, pane: Pane) -> Checkout:
        """The checkout that the user is in now, in that pane."""
        terminals, granted = (await self._actor.call(TerminalList())).terminals, GrantedFolders.of(workspace)
        folders = [*(terminal.cwd for terminal in terminals if terminal.pane == pane.id), pane.cwd]
        folder = next((folder for folder in folders if folder and Path(folder).is_dir()), str(Path.home()))
        if checkout := await Checkout.granted(folder, granted):
            return checkout
        if granted.owner(folder):
            raise Refused(f"{folder} is not in a git repo, so there is no base to compare with. Run `git init` there.")
        project = workspace.project(pane.project)
        if missing := next((own for own in project.folders if not Path(own).is_dir()), None):
            raise NotFound(f"The folder {missing} of {project.name} is missing. {MOVED_REMEDY}.")
        raise Refused(f"The pane is in {folder}, which is in no project. Grant it with `talkak project add`.")

    async def _with_prompts(self, checkout: Checkout, files: list[ChangedFile], since: float) -> list[ChangedFile]:
        paths = [str(checkout.root / file.path) for file in files[:MAX_TRACED_FILES]]
        if not paths:
            return files
        asked = OriginFind(kind="edit", paths=paths, last_only=True, since=since, limit=len(paths))
        try:
            origins = (await self._actor.call(asked, seconds=RECORD_SECONDS)).origins
        except Unavailable:  # the diff is still worth reading
            return files
        behind = {
            origin.entry.path: {"prompt": origin.prompt.text[:2000], "session": origin.entry.session}
            for origin in origins
            if origin.prompt
        }
        return [file.model_copy(update=behind.get(str(checkout.root / file.path))) for file in files]


def comments_prompt(comments: Sequence[Comment]) -> str:
    parts = ["Review comments on your changes. Address each one:"]
    for comment in comments:
        place = f"{comment.path}:{comment.line}{' (a line that you removed)' if comment.removed else ''}"
        parts.append(
            "\n".join([place, *([f"> {comment.quote.strip()}"] if comment.quote.strip() else []), comment.text])
        )
    return "\n\n".join(parts)


async def _base(checkout: Checkout, pane: Pane, task: Worktree | None) -> tuple[str, str]:
    """What to compare with, and that in words: where a task left its base, or else where the pane began."""
    start = None
    if await checkout.commit():
        start = await checkout.base_tip(task.base) if task else None
        if task and start and (fork := await start_of_work(checkout, start)):
            return fork, f"{task.base} at {fork[:7]}"
        if pane.start_commit and await checkout.commit(pane.start_commit):
            start = await checkout.fork_point(pane.start_commit, "HEAD")
        else:  # the pane has moved to another repo, or this one had no commit yet
            start = await checkout.ask("rev-list", "-1", f"--before=@{int(pane.created_at) - 1}", "HEAD")
    return (start, f"{start[:7]}, where the pane began") if start else (await checkout.empty_tree(), "an empty repo")
