"""Commands for Talkak's own tmux server.

They go in as a script on standard input, every word quoted. Unlike arguments, a script has no limit of size, takes no
trailing `;` for a separator, and keeps secrets out of the process list.
"""

import asyncio
import os
import re
import shutil
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence

from talkak.proto.errors import Invalid, Unavailable
from talkak.proto.host.environment import child_environment
from talkak.proto.host.paths import Home
from talkak.proto.host.tmux import require_tmux

Command = Sequence[str]

ANSWER_SECONDS = 10
# The server outlives us, and its environment is under every pane's. So it holds nothing that could go stale.
_SERVER_VARIABLES = {"HOME", "USER", "LOGNAME", "PATH", "SHELL", "LANG", "TERM", "TERMINFO", "TERMINFO_DIRS"}
_SPECIAL = re.compile('[\x01-\x1f"$~\\\\\x7f\udcff]')


class TmuxFailed(Unavailable):
    pass


def script(*commands: Command) -> str:
    """One line, so that a command that fails stops the rest."""
    return " ; ".join(" ".join(map(_quoted, command)) for command in commands)


def _quoted(word: str) -> str:
    if "\0" in word:
        raise Invalid("A pane cannot be given a NUL character. Remove it.")
    return '"' + _SPECIAL.sub(lambda found: f"\\{ord(found[0]) & 0xFF:03o}", word) + '"'


class Tmux:
    def __init__(self, home: Home) -> None:
        require_tmux()
        self.env = {name: value for name, value in child_environment().items() if name in _SERVER_VARIABLES}
        self.program = shutil.which("tmux", path=self.env["PATH"]) or "tmux"
        self.argv = [self.program, "-u", "-f", os.devnull, "-S", str(home.socket("tmux"))]
        self.attaching_argv = self.argv

    def use_program_of(self, server: int) -> None:
        """After an upgrade, the tmux on disk may not attach to the old server. Linux still has the server's own."""
        own = f"/proc/{server}/exe"
        self.attaching_argv = [own, *self.argv[1:]] if os.access(own, os.X_OK) else self.argv

    async def version_on_disk(self) -> str:
        process = await asyncio.create_subprocess_exec(self.program, "-V", stdout=PIPE, env=self.env)
        return (await process.communicate())[0].decode(errors="replace").removeprefix("tmux").strip()

    async def run(self, *commands: Command, start_server: bool = False) -> str:
        client = await self.begin(*commands, start_server=start_server)
        try:
            output, complaint = await asyncio.wait_for(client.communicate(), ANSWER_SECONDS)
        except TimeoutError:
            client.kill()
            raise Unavailable("The tmux server does not answer. See `talkak doctor`.") from None
        if client.returncode:
            raise TmuxFailed(f"tmux failed: {' '.join(complaint.decode(errors='replace').split())[:200]}.")
        return output.decode(errors="replace")

    async def begin(self, *commands: Command, start_server: bool = False) -> Process:
        text = os.fsencode(script(*commands) + "\n")
        words = [*self.argv, *(("start-server", ";") if start_server else ()), "source-file", "-"]
        client = await asyncio.create_subprocess_exec(
            *words, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=self.env, cwd="/", limit=2**24
        )
        assert client.stdin
        client.stdin.write(text)
        client.stdin.close()
        return client
