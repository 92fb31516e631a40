"""`pane.resume`: starts a pane's last conversation again, in its folder and with its flags."""

import asyncio
import os
import shlex
import time
from pathlib import Path

from talkak.actors.agents.launching import installed, launcher
from talkak.actors.common.masking import MASK
from talkak.actors.hook_tailer.board import Board
from talkak.actors.hook_tailer.facts import Conversation
from talkak.actors.hook_tailer.processes import SHELLS
from talkak.actors.hook_tailer.sight import Sight
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.files import write_atomically
from talkak.proto.errors import NotFound, Refused, TimedOut
from talkak.proto.messages.terminal import TerminalKeys, TerminalPaste
from talkak.proto.messages.workspace import PaneReopen

START_SECONDS, SHELL_SECONDS, LOOK_SECONDS = 60, 3, 0.1
# A killed agent leaves its last screen, which would be read as the new one's.
_CLEAR = r"printf '\033[?1049l\033[H\033[2J'"


class Resumer:
    def __init__(self, actor: Actor, board: Board, sight: Sight) -> None:
        self._actor, self._board, self._sight = actor, board, sight
        self._resuming: set[str] = set()

    async def resume(self, pane: str) -> None:
        if pane in self._resuming:
            raise Refused(f"Pane {pane} is being resumed already.")
        self._resuming.add(pane)
        # A script, as one line of typed text cannot be quoted right for every shell.
        script = self._actor.home.runtime / f"resume-{pane}"
        try:
            await self._sight.survey.finish()
            await self._resume(pane, script)
        finally:
            self._resuming.discard(pane)
            script.unlink(missing_ok=True)

    async def _resume(self, pane: str, script: Path) -> None:
        facts, terminal = self._board.panes[pane], self._sight.terminals.get(pane)
        if facts.run and terminal and not terminal.ended:
            raise Refused(f"{facts.run.start.agent} is running in pane {pane}. There is nothing to resume.")
        if not (last := facts.last):
            raise NotFound(f"Pane {pane} has no conversation to resume. Find one with `talkak sessions`.")
        if not Path(last.cwd).is_dir():
            raise NotFound(f"The conversation's folder, {last.cwd}, is gone. Restore it and try again.")
        write_atomically(script, os.fsencode(self._script(last)), 0o700)
        await self._reach_shell(pane)
        if any(MASK in flag for flag in last.start.flags or ()):
            await self._actor.call(TerminalPaste(pane=pane, text=_for_the_user(last), enter=False))
            raise Refused(f"Talkak keeps no secret of its flags. Fill in {MASK} in pane {pane}, and press Enter.")
        await self._actor.call(TerminalPaste(pane=pane, text=f" sh {shlex.quote(str(script))}", enter=True))

        def outcome() -> str:
            now = self._board.panes.get(pane)
            run = now.run if now else None
            if run and (run.dialog or (run.ready and run.session == last.session)):
                return "up"
            return "ended" if not now or (not run and now.launches != facts.launches) else ""

        if not await self._board.until(outcome, START_SECONDS):
            raise TimedOut(f"{last.start.agent} has not come up in pane {pane}. See `talkak pane read {pane}`.")
        if outcome() == "ended":
            raise Refused(f"{last.start.agent} could not resume {last.session}. See `talkak pane read {pane}`.")

    async def _reach_shell(self, pane: str) -> None:
        """Straight after a reboot, the pane's shell may be about to open, or not yet the program that tmux sees."""
        deadline = time.monotonic() + SHELL_SECONDS
        while True:
            terminal = self._sight.terminals.get(pane)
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
            await self._sight.survey.finish()

    def _script(self, last: Conversation) -> str:
        vendor = launcher(last.start.agent)
        shim = installed(self._actor.home) / "bin" / last.start.agent
        command = [str(shim), *_arguments(last)]
        home = f"export {vendor.HOME_VARIABLE}={shlex.quote(last.start.home)}\n" if last.start.home else ""
        return f"{_CLEAR}\n{home}cd {shlex.quote(last.cwd)} && exec {shlex.join(command)}\n"


def _for_the_user(last: Conversation) -> str:
    home = ["env", f"{launcher(last.start.agent).HOME_VARIABLE}={last.start.home}"] if last.start.home else []
    return f" cd {shlex.quote(last.cwd)} && {shlex.join([*home, last.start.agent, *_arguments(last)])}"


def _arguments(last: Conversation) -> list[str]:
    return launcher(last.start.agent).resume_arguments(last.session, list(last.start.flags or ()))
