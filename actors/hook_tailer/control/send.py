"""`pane.send`: gives an agent a prompt, and never types into a dialog or onto a draft."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

from talkak.actors.agents.manifest import vendor
from talkak.actors.agents.screen import Look
from talkak.actors.hook_tailer.state.model import AgentProcess
from talkak.actors.hook_tailer.state.pane_states import PaneStates
from talkak.actors.hook_tailer.state.processes import is_followed
from talkak.actors.hook_tailer.state.screen_watch import ScreenWatch
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import Invalid, Refused, TimedOut
from talkak.proto.messages.terminal import TerminalKeys, TerminalPaste
from talkak.proto.messages.workspace import Pane

START_SECONDS, DRAW_SECONDS, TAKE_SECONDS = 30, 10, 40
LAUNCH_SECONDS = 5
STALE_SECONDS = 0.5  # how far the screen may lag behind a key or a state
CLOSING_SECONDS = 3  # how long a dialog may stay on the screen after it was answered
ENTER_SECONDS = 1
LOOK_SECONDS = 0.02


class Sender:
    def __init__(self, actor: Actor, states: PaneStates, screens: ScreenWatch) -> None:
        self._actor, self._states, self._screens = actor, states, screens
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send(self, pane: Pane, text: str) -> None:
        async with self._turns.setdefault(pane.id, asyncio.Lock()):
            if not await self._states.until(lambda: not self._starting(pane), START_SECONDS):
                raise TimedOut(f"The agent in pane {pane.id} has not started. See `talkak pane read {pane.id}`.")
            if not self._run(pane.id):
                await self._screens.survey.finish()
                await self._states.until(lambda: not self._starting(pane), START_SECONDS)
            if run := self._run(pane.id):
                await self._prompt(pane.id, run, text)
            else:
                launches = self._launches(pane.id)
                await self._actor.call(TerminalPaste(pane=pane.id, text=text, enter=True))
                await self._await_launch(pane.id, launches, text)

    async def _await_launch(self, pane: str, launches: int, line: str) -> None:
        """If the line starts an agent, a script's next text is for that agent, and must not reach the shell."""
        agent, *arguments = line[:1000].split() or [""]
        if is_followed(agent) and vendor(agent).launch.read_invocation(arguments):
            await self._states.until(lambda: self._launches(pane) != launches, LAUNCH_SECONDS)

    def _launches(self, pane: str) -> int:
        return model.launches if (model := self._states.panes.get(pane)) else 0

    def _run(self, pane: str) -> AgentProcess | None:
        model = self._states.panes.get(pane)
        run = model.run if model and not model.ended else None
        return run if run and not run.suspended and not run.start.headless else None

    def _starting(self, pane: Pane) -> bool:
        if run := self._run(pane.id):
            return not run.ready and not run.dialog
        model = self._states.panes.get(pane.id)
        expected = bool(pane.command) and is_followed(Path(pane.command[0]).name)
        return (
            expected
            and bool(model and not model.launches and not model.ended)
            and time.time() - pane.created_at < START_SECONDS
        )

    async def _prompt(self, pane: str, run: AgentProcess, text: str) -> None:
        if not text.strip():
            raise Invalid("The prompt is empty. To press Enter alone, use `talkak pane keys`.")
        look = await self._see(pane, run, lambda look: look.prompt or bool(look.dialog), DRAW_SECONDS)
        command = text.lstrip().startswith(("/", "!"))
        if command and look.drawing and not run.working:
            look = await self._see(pane, run, lambda look: not look.drawing, DRAW_SECONDS)
        if look.draft or look.dialog:
            seconds = STALE_SECONDS if look.draft or run.dialog else CLOSING_SECONDS
            look = await self._see(pane, run, lambda look: look.prompt and not look.draft, seconds)
        self._require_prompt(pane, look, "Nothing was typed.")
        if look.draft:
            raise Refused(f"Pane {pane} has a draft in its input box. Send it, or clear it with Ctrl+C, and try again.")
        await self._actor.call(TerminalPaste(pane=pane, text=text))
        # An Enter that comes with the paste can be taken as part of it.
        look = await self._see(pane, run, lambda look: look.draft or bool(look.dialog), DRAW_SECONDS)
        before, deadline = self._run(pane) or run, time.monotonic() + TAKE_SECONDS

        def began() -> bool:
            now = self._run(pane)
            return not now or now.turns != before.turns

        self._require_prompt(pane, look, "The text may be in its input box, unsent.")
        if not look.draft:
            raise TimedOut(f"The agent in pane {pane} does not show the text. See `talkak pane read {pane}`.")
        while look.draft and not began():
            if time.monotonic() > deadline:
                raise TimedOut(f"The agent in pane {pane} did not take the prompt, which is in its input box.")
            # Enter is pressed again if it only closed a list of completions.
            self._require_prompt(pane, look, "The text is in its input box, unsent.")
            await self._actor.call(TerminalKeys(pane=pane, keys=["Enter"]))
            look = await self._see(pane, run, lambda look: not look.draft or began(), ENTER_SECONDS)
        # A script's next step is to wait for the turn's end, and must not see the last turn's.
        # A queued prompt and a slash command may start no turn, and an agent that tells nothing shows none.
        certain = not before.working and not command and not before.unhooked
        seconds = TAKE_SECONDS if certain else 0 if before.working else STALE_SECONDS
        if not await self._states.until(began, seconds) and certain:
            raise TimedOut(f"The agent in pane {pane} started no turn. See `talkak pane read {pane}`.")

    def _require_prompt(self, pane: str, look: Look, outcome: str) -> None:
        run, model = self._run(pane), self._states.panes.get(pane)
        if not run or not model:
            raise Refused(f"The agent in pane {pane} has ended. {outcome}")
        if run.dialog or model.held or look.dialog or (run.asked and not look.prompt):
            what = model.detail if model.state == "blocked" else look.dialog or run.asked
            raise Refused(f"Pane {pane} waits in a dialog ({what}). {outcome} Answer it there or in `talkak inbox`.")
        if not look.prompt:
            raise Refused(f"Pane {pane} shows no input box. {outcome} See `talkak pane read {pane}`.")

    async def _see(self, pane: str, run: AgentProcess, wanted: Callable[[Look], bool], seconds: float) -> Look:
        """Reads the screen until it is as wanted or the time is up, and returns the last reading."""
        began, pause, roomy = time.monotonic(), LOOK_SECONDS, False
        while not wanted(look := await self._screens.read(pane, run.start.agent, roomy=roomy)):
            if (waited := time.monotonic() - began) > seconds or not self._run(pane):
                break
            roomy = waited > STALE_SECONDS and not (look.prompt or look.dialog)  # a small pane may cut off both
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.2)
        return look
