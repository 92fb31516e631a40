"""Publishes `pane.attention`, and hands it to the user's notify command."""

import asyncio
import contextlib
import logging
import os
import signal

from talkak.actors.agents.manifest import vendor
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto import config
from talkak.proto.errors import Invalid, NotFound
from talkak.proto.host.environment import child_environment
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.status import PaneAttention, PaneStatus
from talkak.proto.settings.notify import Notify

COMMAND_SECONDS = 30
COMMANDS_AT_ONCE = 4
log = logging.getLogger(__name__)

_NEWS = {"blocked": "needs you", "done": "finished", "limited": "hit its usage limit", "failed": "failed"}


class Notifier:
    def __init__(self, actor: Actor, workspace: WorkspaceMirror) -> None:
        self._actor, self._workspace = actor, workspace
        self._room = asyncio.Semaphore(COMMANDS_AT_ONCE)
        self._failure = ""

    def announce(self, status: PaneStatus) -> None:
        self._actor.run(lambda: self._announce(status))

    def check(self) -> list[Finding]:
        remedy = "Correct `command` under [notify] in config.toml."
        failed = Finding(subject="notify command", level="warning", detail=self._failure, remedy=remedy)
        return [failed] if self._failure else []

    async def _announce(self, status: PaneStatus) -> None:
        try:
            pane, project = await self._workspace.pane(status.pane), await self._workspace.project(status.project)
        except NotFound:
            return  # closed meanwhile
        try:
            settings = config.load(self._actor.home, Notify, (project.name, project.id))
        except Invalid as error:
            log.warning("Notifications use the defaults: %s", error)
            settings = Notify()
        if status.state not in settings.states:
            return
        who = pane.name or pane.worktree or (vendor(status.agent).name if status.agent else f"Pane {pane.id}")
        event = PaneAttention(**vars(status), title=f"{project.name}: {who} {_NEWS.get(status.state, 'ended')}")
        self._actor.publish(event)
        if settings.command:
            argv = ["/bin/sh", "-c", settings.command] if isinstance(settings.command, str) else settings.command
            body = event.model_dump_json(include={"title", *PaneStatus.model_fields}).encode() + b"\n"
            async with self._room:
                self._failure = await _run(argv, body)
            if self._failure:
                log.warning("The notify command failed: %s", self._failure)


async def _run(argv: list[str], body: bytes) -> str:
    """Runs the command and returns what went wrong, if anything. Its output is not kept, as it may repeat a token."""
    quiet = asyncio.subprocess.DEVNULL
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, env=child_environment(), stdin=asyncio.subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
        )
    except OSError as error:
        return f"It could not be started: {error.strerror}."
    try:
        await asyncio.wait_for(process.communicate(body), COMMAND_SECONDS)
    except TimeoutError:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        return f"It was ended after {COMMAND_SECONDS} s."
    return f"It exited with code {process.returncode}." if process.returncode else ""
