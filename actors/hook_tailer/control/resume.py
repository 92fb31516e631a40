"""Starts a conversation again in a pane, with the folder, flags, endpoint and account that it had."""

import asyncio
import os
import shlex
import time
from pathlib import Path
from typing import Literal, NoReturn

from talkak.actors.agents import AGENTS
from talkak.actors.agents.manifest import vendor
from talkak.actors.agents.signals import Start
from talkak.actors.common.masking import MASK
from talkak.actors.hook_tailer.control import resume_lines
from talkak.actors.hook_tailer.state.model import ResumableConversation
from talkak.actors.hook_tailer.state.pane_states import PaneStates
from talkak.actors.hook_tailer.state.processes import SHELLS, is_followed
from talkak.actors.hook_tailer.state.screen_watch import ScreenWatch
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.files import write_atomically
from talkak.proto.errors import Invalid, NotFound, Refused, TimedOut
from talkak.proto.messages.status import PaneResumeSession, PaneStatus
from talkak.proto.messages.task_actions import TaskRestore
from talkak.proto.messages.terminal import TerminalKeys, TerminalPaste
from talkak.proto.messages.workspace import PaneNew, PaneReopen, WorkspaceGet

START_SECONDS, ALIAS_SECONDS, SHELL_SECONDS, LOOK_SECONDS = 60, 10, 3, 0.1
_Outcome = Literal["silent", "refused", "starting", "up", "ended"]


class Resumer:
    def __init__(self, actor: Actor, states: PaneStates, screens: ScreenWatch) -> None:
        self._actor, self._states, self._screens = actor, states, screens
        self._resuming: set[str] = set()
        actor.serve(PaneResumeSession, self._resume_session)

    async def resume(self, pane: str, *, any_endpoint: bool = False) -> None:
        if pane in self._resuming:
            raise Refused(f"Pane {pane} is being resumed already.")
        self._resuming.add(pane)
        script, report = (self._actor.home.runtime / f"resume-{pane}{end}" for end in ("", ".refused"))
        try:
            await self._screens.survey.finish()
            await self._resume(pane, script, report, any_endpoint)
        finally:
            self._resuming.discard(pane)
            script.unlink(missing_ok=True)
            report.unlink(missing_ok=True)

    async def _resume_session(self, request: PaneResumeSession) -> PaneStatus:
        if request.agent not in AGENTS:
            raise Invalid(f"There is no agent {request.agent[:80]!r}. Use one of {', '.join(AGENTS)}.")
        if not is_followed(request.agent):
            raise Refused(f"Talkak cannot tell when {request.agent} has resumed. Resume it in a pane yourself.")
        unknown = Start(request.agent, 0, home=vendor(request.agent).launch.home_of(Path(request.transcript)))
        last = self._states.conversations.find(request.session) or ResumableConversation(
            unknown, request.session, request.cwd
        )
        if Path(last.cwd).is_relative_to(self._actor.home.worktrees.resolve()) and not Path(last.cwd).is_dir():
            await self._actor.call(TaskRestore(folder=last.cwd))  # an agent finds its conversation by the folder
        if not (pane := await self._pane_that_offers(request.session)):
            pane = (await self._actor.call(PaneNew(project=request.project, cwd=last.cwd))).id
            self._states.enter(pane, request.project)
            self._states.offer(pane, last)
        await self.resume(pane, any_endpoint=request.any_endpoint)
        return self._states.status(pane)

    async def _pane_that_offers(self, session: str) -> str | None:
        listed = {pane.id for pane in (await self._actor.call(WorkspaceGet())).panes}  # a closed one lingers in states
        idle = ((pane, model.last) for pane, model in self._states.panes.items() if model.lost and not model.run)
        return next((pane for pane, last in idle if pane in listed and last and last.session == session), None)

    async def _resume(self, pane: str, script: Path, report: Path, any_endpoint: bool) -> None:
        last = self._conversation(pane)
        agent, arguments = last.start.agent, resume_lines.arguments(last)
        if (last.start.endpoint is None and not any_endpoint) or any(MASK in word for word in arguments):
            await self._leave_to_user(pane, last)
        write_atomically(script, os.fsencode(resume_lines.script(self._actor.home, last, report, arguments)), 0o700)
        line = resume_lines.line_for_the_user(last) if any_endpoint else shlex.join(["sh", str(script)])
        outcome = await self._start(pane, last, line, report, START_SECONDS)
        if outcome == "refused":
            # The key that the shell lacks may be in the user's alias for the agent.
            different = report.read_text()
            report.unlink()
            through_alias = shlex.join([agent, f"--talkak-resume={script}"])
            outcome = await self._start(pane, last, through_alias, report, ALIAS_SECONDS)
            if outcome not in ("up", "ended", "starting"):
                raise Refused(
                    f"Not resumed, as it could reach another endpoint or account. Not as before: {different}. Restore "
                    f"that in pane {pane} and run `talkak pane resume {pane}`, or accept it with "
                    f"`talkak resume {last.session} --any-endpoint`."
                )
        if outcome == "ended":
            raise Refused(f"{agent} could not resume {last.session}. See `talkak pane read {pane}`.")
        if outcome != "up":
            raise TimedOut(f"{agent} has not come up in pane {pane}. See `talkak pane read {pane}`.")

    def _conversation(self, pane: str) -> ResumableConversation:
        model, terminal = self._states.panes[pane], self._screens.terminals.get(pane)
        if model.run and terminal and not terminal.ended:
            raise Refused(f"{model.run.start.agent} is running in pane {pane}. There is nothing to resume.")
        if not (last := model.last):
            raise NotFound(f"Pane {pane} has no conversation to resume. Find one with `talkak sessions`.")
        # It may have gone on in another pane since, with another endpoint.
        last = self._states.conversations.find(last.session) or last
        if not Path(last.cwd).is_dir():
            raise NotFound(f"The conversation's folder, {last.cwd}, is gone. Restore it and try again.")
        return last

    async def _leave_to_user(self, pane: str, last: ResumableConversation) -> NoReturn:
        """Types the command that resumes the conversation, and leaves it to the user to press Enter."""
        if last.start.endpoint is None:
            line = resume_lines.line_for_the_user(last)
            advice = (
                "Talkak does not know which endpoint and account this conversation used. The command is ready in pane "
                f"{pane}: add any variables or flags that it needs, and press Enter."
            )
        else:
            script = self._actor.home.runtime / f"resume-{pane}.by-hand"
            write_atomically(script, os.fsencode(resume_lines.script(self._actor.home, last, Path(os.devnull), [])))
            line = " " + shlex.join(["sh", str(script), *resume_lines.arguments(last)])
            advice = f"Talkak keeps no secret of its flags. Fill in {MASK} in pane {pane}, and press Enter."
        await self._reach_shell(pane)
        await self._actor.call(TerminalPaste(pane=pane, text=line, enter=False))
        raise Refused(advice)

    async def _start(self, pane: str, last: ResumableConversation, line: str, report: Path, seconds: float) -> _Outcome:
        launches = self._states.panes[pane].launches

        def outcome() -> _Outcome:
            if not (now := self._states.panes.get(pane)):
                return "ended"
            if run := now.run:
                return "up" if run.dialog or (run.ready and run.session == last.session) else "starting"
            if report.exists() and report.stat().st_size:
                return "refused"
            return "ended" if now.launches != launches else "silent"

        await self._reach_shell(pane)
        await self._actor.call(TerminalPaste(pane=pane, text=f" {line}", enter=True))
        began = time.monotonic()
        while time.monotonic() - began < (START_SECONDS if outcome() == "starting" else seconds):
            if await self._states.until(lambda: outcome() not in ("silent", "starting"), LOOK_SECONDS):
                break
        return outcome()

    async def _reach_shell(self, pane: str) -> None:
        """Straight after a reboot, the pane's shell may be about to open, or not yet the program that tmux sees."""
        deadline = time.monotonic() + SHELL_SECONDS
        while True:
            terminal = self._screens.terminals.get(pane)
            try:
                if not terminal or terminal.ended:
                    await self._actor.call(PaneReopen(pane=pane))
                elif terminal.program.lstrip("-") in SHELLS:
                    await self._actor.call(TerminalKeys(pane=pane, keys=["C-u"]))
                else:
                    raise Refused(f"{terminal.program} is running in pane {pane}. End it first.")
                return
            except Refused:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(LOOK_SECONDS)
            await self._screens.survey.finish()
