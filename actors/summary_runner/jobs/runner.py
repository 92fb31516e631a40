"""Runs the user's own agent CLI for one answer: only on request, two at a time, and never for long."""

import asyncio
import json
import shutil
import tempfile
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

from talkak.actors.agents.manifest import vendor, vendors
from talkak.actors.agents.one_shot import OneShot, Shot, ShotFailed
from talkak.actors.runtime.actor import Actor
from talkak.proto import config
from talkak.proto.errors import NotFound, Refused, TalkakError, TimedOut, Unavailable
from talkak.proto.host.environment import child_environment
from talkak.proto.messages.launch import AgentPrograms, Programs
from talkak.proto.settings.summaries import SummarySettings

MAX_RUNNING, MAX_JOBS = 2, 20

T = TypeVar("T")


class NotUsable(Unavailable):
    """The agent is not logged in, so the next one is tried."""


class Jobs:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._slots = asyncio.Semaphore(MAX_RUNNING)
        self._tasks: dict[str, asyncio.Task[Any]] = {}
        self._scratch = actor.home.runtime / "jobs"
        shutil.rmtree(self._scratch, ignore_errors=True)

    async def run(self, job: str, work: Coroutine[Any, Any, T]) -> T:
        """Makes `work` a job that can be cancelled."""
        if job in self._tasks or len(self._tasks) >= MAX_JOBS:
            work.close()
            busy = f"Job {job!r} is already running" if job in self._tasks else f"{MAX_JOBS} jobs are already waiting"
            raise Refused(f"{busy}. Wait, or cancel one.")
        task = asyncio.create_task(work)
        self._tasks[job] = task
        try:
            return await task
        except asyncio.CancelledError:
            raise Refused("Cancelled.") from None
        finally:
            del self._tasks[job]

    async def cancel(self, job: str) -> None:
        if not (task := self._tasks.get(job)):
            raise NotFound(f"There is no job {job!r}. It may have finished.")
        task.cancel()
        await asyncio.wait([task])

    async def ask(self, instructions: str, prompt: str) -> dict[str, Any]:
        """The JSON object in the model's answer."""
        settings = config.load(self._actor.home, SummarySettings)
        agents = {one.id: one.one_shot for one in vendors() if one.one_shot and settings.agent in ("auto", one.id)}
        failures: list[TalkakError] = []
        found = await self._actor.call(AgentPrograms())
        async with self._slots:
            for agent in (agent for agent in agents if agent in found.programs):
                try:
                    return _json_object(await self._ask(agent, agents[agent], found, settings, instructions, prompt))
                except NotUsable as failure:
                    failures.append(failure)
        missing = " or ".join(f"`{agent}`" for agent in agents)
        raise failures[0] if failures else Unavailable(f"No {missing} is installed. Install one and log in to it.")

    async def _ask(
        self, agent: str, cli: OneShot, found: Programs, settings: SummarySettings, instructions: str, prompt: str
    ) -> str:
        title = vendor(agent).name
        env = child_environment({"PATH": found.path})
        withheld = [key for key in cli.BILLED_KEYS if key in env and not settings.use_api_key]
        env = {name: value for name, value in env.items() if name not in withheld}
        program, model = found.programs[agent], settings.model_for(agent)
        self._scratch.mkdir(mode=0o700, exist_ok=True)
        try:
            with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
                shot = Shot(program, Path(folder), env, not settings.use_api_key, model, instructions, prompt)
                return await asyncio.wait_for(cli.ask(shot), settings.seconds)
        except TimeoutError:
            raise TimedOut(f"{title} gave no answer within {settings.seconds:g} s. Try again.") from None
        except ShotFailed as failure:
            if failure.cause == "login":
                opt_in = f", or let it use {withheld[0]}: set use_api_key = true under [summaries]" if withheld else ""
                raise NotUsable(f"{title} is not logged in. Run `{cli.LOGIN}`{opt_in}.") from None
            if failure.cause == "limit":
                raise Refused(f"{title} is at a usage limit ({failure}). Try again after it resets.") from None
            raise TalkakError(f"{title} failed: {failure}. Check that `{agent}` works in a terminal.") from None


def _json_object(answer: str) -> dict[str, Any]:
    try:
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError):
        raise TalkakError("The model's answer was not the JSON that it was asked for. Try again.") from None
    return found
