"""Keeps each task's record of its pull request in step with GitHub."""

import os
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.pull_requests import reading
from talkak.actors.tasks.pull_requests.gh import Gh
from talkak.actors.tasks.pull_requests.poller import Poller
from talkak.proto.errors import NotFound, TalkakError
from talkak.proto.messages.launch import AgentPrograms
from talkak.proto.messages.pull_requests import PullRequest
from talkak.proto.messages.tasks import Task


class PullRequestWatch:
    def __init__(self, actor: Actor, listing: TaskListing) -> None:
        self._actor, self._listing, self._store = actor, listing, listing.store
        self.poller = Poller(self._poll, actor.after)
        listing.listeners.append(lambda: self.poller.follow(self._open_ones()))

    async def gh(self, folder: Path) -> Gh:
        """`folder` tells gh which repo is meant, where no URL does."""
        return Gh({**os.environ, "PATH": (await self._actor.call(AgentPrograms())).path}, folder)

    async def look(self, task: Task, url: str, gh: Gh | None = None) -> PullRequest:
        try:
            found = await reading.view(gh or await self.gh(self._actor.home.runtime), url)
        except TalkakError as error:
            if known := self._known(task, url):
                self.store(task, known.model_copy(update={"problem": str(error)}))
            raise
        known = self._known(task, url)
        return self.store(task, found.model_copy(update={"sent": known.sent if known else []}))

    def store(self, task: Task, pull: PullRequest) -> PullRequest:
        if self._listing.records.mirror.current.task_around(task.path):  # it may have been removed meanwhile
            self._store.update(task.project, task.path, pull_request=pull)
        return pull

    def _known(self, task: Task, url: str) -> PullRequest | None:
        pull = self._store.of(task.project, task.path).pull_request
        return pull if pull and pull.url == url else None

    def _open_ones(self) -> dict[str, Task]:
        return {
            pull.url: task for task in self._listing.current if (pull := task.pull_request) and pull.state == "open"
        }

    async def _poll(self, url: str) -> PullRequest:
        if not (task := self._open_ones().get(url)):
            raise NotFound("Its task was removed.")
        return await self.look(task, url)
