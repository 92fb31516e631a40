"""Runs a project's check in a folder, and remembers the result by the folder's content."""

import asyncio
import hashlib
import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from talkak.actors.common.masking import mask, mask_command
from talkak.actors.common.remasking import remask_models
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import scrub_in_thread
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.actors.tasks.checks import process
from talkak.actors.tasks.checks.judging import Judgement, judge
from talkak.actors.tasks.checks.other_checkout import OtherCheckout
from talkak.actors.tasks.checks.output import Output, masked_tail
from talkak.actors.tasks.checks.store import CheckStore, erase_rows
from talkak.proto import config
from talkak.proto.errors import Refused
from talkak.proto.message import new_id
from talkak.proto.messages.checks import CheckResult
from talkak.proto.messages.launch import AgentPrograms, LaunchPlan
from talkak.proto.messages.workspace import Project
from talkak.proto.settings.checks import CheckSettings
from talkak.proto.settings.receipts import ReceiptSettings


class CheckRunner:
    """The actor has one, which all of its parts share."""

    def __init__(self, actor: Actor) -> None:
        self._actor, self.store = actor, CheckStore(actor.store)
        self.erased = follow_erasures(actor, self._erase)
        remask_models(actor, "checks", self.store.database, {"results": "result"})

    def command(self, project: Project) -> str:
        """Empty if the user has set none."""
        return self._settings(project).command.strip()

    async def search_path(self) -> str:
        """The PATH that a run starts with."""
        return (await self._actor.call(AgentPrograms())).path

    def remembered(self, project: Project, key: str, setup: str = "") -> CheckResult | None:
        found = self.store.result(_stored_key(project, key, setup, self.command(project)))
        return found and found.model_copy(update={"remembered": True})

    async def run(
        self,
        project: Project,
        folder: Path,
        *,
        key: str,
        setup: str = "",
        after_setup: str = "",
        env: Mapping[str, str] | None = None,
        again: bool = False,
        on_output: Callable[[str], object] = lambda _: None,
        cancel: asyncio.Event | None = None,
        remember: bool = True,
    ) -> CheckResult:
        """Run `setup`, `after_setup` and the check, unless a result is remembered for `key`, the folder's content.

        `on_output` gets masked, whole lines. To stop it, set `cancel` or cancel the calling task.
        Turn `remember` off where the files may change meanwhile, and call `remember` once sure that they did not.
        """
        command, seconds = self.command(project), self._settings(project).timeout_seconds
        if not command:
            raise Refused(f"{project.name} has no check. Set `command` under [checks] in your settings.")
        if not again and (known := self.remembered(project, key, setup)):
            return known
        began, mark = time.time(), new_id("talkak-") + new_id("")
        if other := OtherCheckout.beside(folder):
            other.refuse_going_there(command)
            env = {**(env or {}), **other.python_variables()}
        words = process.command_line(mark, folder, setup, command, env or {}, after_setup)
        launch = await self._actor.call(LaunchPlan(pane="", project=project.id, command=words))
        output = Output(mark, on_output)
        ending = await process.run(launch, folder, output, seconds, cancel or asyncio.Event())
        found = self._judge(project, command, ending, output, seconds)
        if other and found.outcome != "cancelled":
            await other.refuse_links_there()  # only now, as the set-up or the check may have made them
        result = CheckResult(
            outcome=found.outcome,
            reason=mask(found.reason),
            kind=found.kind,
            summary=mask(found.summary),
            command=mask_command(command),
            exit_code=ending if isinstance(ending, int) else None,
            output=masked_tail(output.raw),
            started_at=began,
            ended_at=time.time(),
        )
        if remember:
            self.remember(project, key, setup, command, result)
        return result

    def remember(self, project: Project, key: str, setup: str, command: str, result: CheckResult) -> None:
        """A result that is not `conclusive` is dropped."""
        if result.conclusive and not self.erased.covers(None, project.id, result.started_at):
            self.store.remember(_stored_key(project, key, setup, command), project.id, result)

    def _judge(self, project: Project, command: str, ending: process.Ending, output: Output, limit: float) -> Judgement:
        own = config.load(self._actor.home, ReceiptSettings, (project.name, project.id)).runners
        if isinstance(ending, int) and output.stage == "check":
            return judge(command, ending, output.raw, own)
        kind = judge(command, 0, "", own).kind
        if ending == "cancelled":
            return Judgement(ending, "The check was cancelled.", kind)
        if ending == "timed_out":
            return Judgement(ending, f"The check was stopped at its time limit of {limit:g} s.", kind)
        if output.stage == "shell":
            return Judgement("not_run", "Your shell ended before it ran the check. Look at its start-up files.", kind)
        return Judgement("setup_failed", f"The set-up command exited with {ending}, so the check did not run.", kind)

    def _settings(self, project: Project) -> CheckSettings:
        return config.load(self._actor.home, CheckSettings, (project.name, project.id))

    async def _erase(self, erased: Erased) -> None:
        erase_rows(self.store.database, erased)
        await scrub_in_thread(self.store.database)


def _stored_key(project: Project, key: str, setup: str, command: str) -> str:
    return hashlib.sha256(json.dumps([project.id, key, setup, command]).encode()).hexdigest()
