"""One run of the check on a pane's files, from naming their content to the receipt."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from talkak.actors.common.masking import mask_command
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.failures import explain
from talkak.actors.tasks.checks.output import KEPT_CHARACTERS, LEFT_OUT
from talkak.actors.tasks.checks.runner import CheckRunner
from talkak.proto.message import new_id
from talkak.proto.messages.checkpoints import CheckpointTake, CheckpointTaken
from talkak.proto.messages.checks import CheckEvidence, CheckReceiptIssue, CheckResult, PaneCheck
from talkak.proto.messages.receipts import Receipt
from talkak.proto.messages.workspace import Project

MAX_MOMENTS = 200


@dataclass(frozen=True)
class Target:
    """What a pane's check runs on."""

    pane: str
    project: Project
    tree: str
    env: Mapping[str, str]
    agent: str
    session: str


class PaneRun:
    def __init__(self, actor: Actor, runner: CheckRunner, target: Target, changed: Callable[[], object]) -> None:
        self._actor, self._runner, self.target, self._changed = actor, runner, target, changed
        self.id, self.started_at = new_id("c") + new_id(""), time.time()
        self.cancel, self.ended = asyncio.Event(), asyncio.Event()
        self.news = asyncio.Event()  # set, and replaced, at each change
        self.evidence: CheckEvidence | None = None  # only while the receipt is being issued
        self._command = runner.command(target.project)
        self._output, self._printed, self._error = "", 0, ""
        self._receipt: Receipt | None = None
        self._remembered = False
        self._changed_at: list[float] = []

    def state(self, offset: int = 0) -> PaneCheck:
        unread = self._printed - offset
        output = "" if unread <= 0 else LEFT_OUT * (unread > len(self._output)) + self._output[-unread:]
        return PaneCheck(
            id=self.id,
            pane=self.target.pane,
            project=self.target.project.id,
            tree=self.target.tree,
            command=mask_command(self._command),
            running=not self.ended.is_set(),
            output=output,
            offset=self._printed,
            receipt=self._receipt,
            remembered=self._remembered,
            error=self._error,
        )

    def tree_changed(self, event: CheckpointTaken) -> None:
        if event.root == self.target.tree and not self.ended.is_set():
            if len(self._changed_at) == MAX_MOMENTS:
                del self._changed_at[1::2]
            self._changed_at.append(time.time())

    async def run(self, *, again: bool) -> None:
        try:
            self._receipt = await self._earn_receipt(again=again)
        except Exception as error:
            self._error = f"The check has no receipt. {explain(error, self._actor.name)}"
        self.evidence = None
        self.ended.set()
        self._tell()

    async def _earn_receipt(self, *, again: bool) -> Receipt:
        target, before = self.target, await self._content()
        since, self._command = time.time(), self._runner.command(target.project)
        result = await self._runner.run(
            target.project,
            Path(target.tree),
            key=before,
            env=target.env,
            again=again,
            on_output=self._print,
            cancel=self.cancel,
            remember=False,
        )
        after = await self._content()
        if result.remembered:
            if after != before:
                return await self._earn_receipt(again=True)
            self._remembered = True
            self._print(result.output)
        self.evidence = self._evidence(result, since)
        earned = await self._actor.call(CheckReceiptIssue(id=self.id))
        if earned.steady and not result.remembered:
            for key in {before, after}:  # they differ by the reports and caches that the check wrote
                self._runner.remember(target.project, key, "", self._command, result)
        return earned.receipt

    async def _content(self) -> str:
        """A key of its own kind: ignored files take part here, so the result does not hold for a clean checkout."""
        return f"files {(await self._actor.call(CheckpointTake(folder=self.target.tree))).content}"

    def _evidence(self, result: CheckResult, since: float) -> CheckEvidence:
        return CheckEvidence(
            pane=self.target.pane,
            project=self.target.project.id,
            agent=self.target.agent,
            session=self.target.session,
            tree=self.target.tree,
            result=result,
            since=since,
            until=time.time(),
            changed_at=[at for at in self._changed_at if at > since],
        )

    def _print(self, text: str) -> None:
        self._output, self._printed = (self._output + text)[-KEPT_CHARACTERS:], self._printed + len(text)
        self._tell()

    def _tell(self) -> None:
        self.news.set()
        self.news = asyncio.Event()
        self._changed()
