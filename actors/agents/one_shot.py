"""One question to the user's own agent CLI."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

# The shell leaves a reader on a pipe that only we hold open. It ends the whole group when we close the pipe or die.
_TIED_TO_US = '(read -r _ <"/dev/fd/$0"; kill -s KILL 0) >/dev/null 2>&1 & exec "$@"'


class ShotFailed(Exception):
    def __init__(self, cause: Literal["login", "limit", "other"], words: str) -> None:
        super().__init__(" ".join(words.split())[:300].rstrip("."))
        self.cause = cause


class Finished(NamedTuple):
    code: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Shot:
    program: str
    folder: Path  # empty, private, and removed afterwards
    env: Mapping[str, str]
    without_keys: bool  # keys that are billed by use must not be used
    model: str
    instructions: str
    prompt: str

    async def run(self, *arguments: str, stdin: str = "") -> Finished:
        """However this ends, by cancellation too, the program and its children end with it."""
        theirs, ours = os.pipe()
        try:
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", _TIED_TO_US, str(theirs), self.program, *arguments),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                cwd=self.folder,
                env=self.env,
                pass_fds=[theirs],
                start_new_session=True,
            )
            try:
                output = await process.communicate(stdin.encode())
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
        finally:
            os.close(theirs)
            os.close(ours)
        return Finished(process.returncode or 0, *(stream.decode(errors="replace") for stream in output))


class OneShot(Protocol):
    """The part `one_shot` of a manifest."""

    LOGIN: str  # the command that logs the user in

    @property
    def BILLED_KEYS(self) -> tuple[str, ...]:
        """The variables that hold keys which are billed by use."""

    async def ask(self, shot: Shot) -> str:
        """The model's answer, got with no tools or hooks. Raises `ShotFailed`."""
