"""Serves `pull_request.*`."""

import asyncio
import re
from collections import defaultdict

from talkak.actors.common.masking import mask
from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks import task_panes
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.merging.commit_messages import messages_for
from talkak.actors.tasks.pull_requests import description, reading
from talkak.actors.tasks.pull_requests.feedback import Feedback
from talkak.actors.tasks.pull_requests.following import PullRequestWatch
from talkak.actors.tasks.pull_requests.gh import Gh
from talkak.actors.tasks.pull_requests.pushing import TaskBranch
from talkak.actors.tasks.recovery import Recovery
from talkak.proto import config
from talkak.proto.errors import NotFound, TalkakError
from talkak.proto.messages import pull_requests as m
from talkak.proto.messages.status import PaneSend
from talkak.proto.messages.tasks import Task
from talkak.proto.settings.pull_requests import PullRequestSettings


class PullRequestRequests:
    def __init__(self, actor: Actor, listing: TaskListing, recovery: Recovery) -> None:
        self._actor, self._listing, self._recovery = actor, listing, recovery
        self._watch = PullRequestWatch(actor, listing)
        self._sending: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        actor.serve(m.PullRequestOpen, self._open)
        actor.serve(m.PullRequestRefresh, self._refresh)
        actor.serve(m.PullRequestSend, self._send)

    async def _open(self, request: m.PullRequestOpen) -> m.PullRequestOpened:
        task = await self._listing.find(request.task, request.project, fresh=True)
        async with self._recovery.hold_task(task, "being pushed"):
            try:
                await task_panes.refuse_agent_at_work(self._actor, task)
                branch = await TaskBranch.of(self._actor.home, task)
                gh = await self._watch.gh(branch.task.root)
                fork_owner = await branch.remote_owner() if len(branch.remotes) > 1 else None
                listed = await reading.of_branch(gh, branch.name, fork_owner)
                if done := await self._merged_already(task, listed, gh):
                    return m.PullRequestOpened(task=task.name, pull_request=done, created=False, pushed=None)
                if not (existing := next((found.url for found in listed if found.state == "OPEN"), None)):
                    await branch.refuse_unpublished_base()
                    if merged := next((found.url for found in listed if found.state == "MERGED"), None):
                        await branch.refuse_repeating(await reading.view(gh, merged))
                message = (await messages_for(self._actor, task, request.message)).work
                commit = await branch.commit(message)
                await branch.push(commit)
            except TalkakError as error:
                raise type(error)(f"Nothing was pushed. {error}") from None
            self._listing.store.update(task.project, task.path, pushed=commit)
            earlier = self._listing.store.of(task.project, task.path).panes
            part = description.receipts_part(
                await task_panes.receipts_of(self._actor, task, earlier), commit, task.path
            )
            try:
                if existing:
                    await _renew_receipts(gh, existing, part)
                url = existing or await _create(gh, request, task, branch, fork_owner, part)
                pull = await self._watch.look(task, url, gh)
            except TalkakError as error:
                raise type(error)(f"{branch.name} is pushed. Run this again for its pull request. {error}") from None
            self._watch.poller.expect_change(url)
            await self._listing.contents.look([task.path])
            count = await branch.unpushed_in_base(commit)
            notes = [f"It takes along {count} commit{'s' * (count > 1)} of your local {task.base}."] if count else []
            return m.PullRequestOpened(
                task=task.name, pull_request=pull, created=not existing, pushed=commit, notes=notes
            )

    async def _merged_already(self, task: Task, listed: list[reading.Listed], gh: Gh) -> m.PullRequest | None:
        content = self._listing.contents.known.get(task.path)
        for found in listed if content and content.clean else ():
            if found.state == "MERGED" and content and found.head_ref_oid == content.head:
                return await self._watch.look(task, found.url, gh)
        return None

    async def _refresh(self, request: m.PullRequestRefresh) -> m.PullRequest:
        task = await self._listing.find(request.task, request.project)
        return await self._watch.look(task, _url(task))

    async def _send(self, request: m.PullRequestSend) -> m.FeedbackSent:
        task = await self._listing.find(request.task, request.project)
        project, home = await self._listing.records.mirror.project(task.project), self._actor.home
        async with self._sending[task.path]:
            gh = await self._watch.gh(home.runtime)
            feedback, pane = Feedback(await self._watch.look(task, _url(task), gh)), None
            if request.checks:
                await feedback.add_failed_checks(gh)
            if request.comments:
                trusted = config.load(home, PullRequestSettings, (project.name, project.id)).reviewers
                await feedback.add_comments(gh, [*trusted, *request.authors])
            if feedback.keys:
                pane = await task_panes.agent_pane(self._actor, task)
                await self._actor.call(PaneSend(pane=pane, text=feedback.prompt()))
                pull = self._listing.store.of(task.project, task.path).pull_request or feedback.pull_request
                self._watch.store(task, pull.model_copy(update={"sent": [*pull.sent, *feedback.keys]}))
        return m.FeedbackSent(
            task=task.name,
            pane=pane,
            checks=feedback.checks,
            comments=feedback.comments,
            strangers=feedback.strangers,
            notes=feedback.notes,
        )


def _url(task: Task) -> str:
    if not task.pull_request:
        raise NotFound(f"{task.name} has no pull request. Open one with `talkak task pr`.")
    return task.pull_request.url


async def _create(
    gh: Gh, request: m.PullRequestOpen, task: Task, branch: TaskBranch, fork_owner: str | None, body: str
) -> str:
    head, title = f"{fork_owner}:{branch.name}" if fork_owner else branch.name, mask(request.title or task.title)
    options = [f"--head={head}", f"--base={task.base}", f"--title={title}", *["--draft"] * request.draft]
    if not (found := re.search(reading.URL, await gh.text("pr", "create", *options, "--body-file=-", stdin=body))):
        raise TalkakError("`gh pr create` printed no address.")
    return found[0]


async def _renew_receipts(gh: Gh, url: str, part: str) -> None:
    """Through the REST API, as older versions of `gh pr edit` ask for classic projects, which GitHub has ended."""
    body, [(host, owner, name, number)] = await reading.body(gh, url), re.findall(reading.URL, url)
    if (renewed := description.with_receipts(body, part)) != body:
        asked = ("api", f"--hostname={host}", "--method=PATCH", f"repos/{owner}/{name}/pulls/{number}")
        await gh.text(*asked, "--field=body=@-", stdin=renewed)
