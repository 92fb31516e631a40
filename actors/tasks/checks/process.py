"""Runs the set-up and the check after the user's shell start-up files, under the guard."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from talkak.actors.tasks.checks.output import Output
from talkak.proto.errors import Unavailable
from talkak.proto.host.environment import child_environment
from talkak.proto.messages.launch import Launch

Ending = int | Literal["cancelled", "timed_out"]

STRICT = "set -e -o pipefail\n"  # a step that fails, also within a pipe, fails the check
CHUNK_BYTES = 2**16
LAST_CHUNKS = 20  # more than a pipe holds; a daemon that the check left may write for ever
_GUARD = str(Path(__file__).with_name("guard.py"))
FIRST_IMPORTS = "TALKAK_FIRST_IMPORTS"  # a variable with folders that go before those of the user's PYTHONPATH
_STAGES = """
cd "$2" || exit
if [ -n "$TALKAK_FIRST_IMPORTS" ]; then export PYTHONPATH="$TALKAK_FIRST_IMPORTS${PYTHONPATH:+:$PYTHONPATH}"; fi
if [ -n "$3" ]; then echo "$1 setup"; sh -c "$3" && sh -c "$5" || exit; fi
echo "$1 check"
exec bash -c "$4"
"""


def command_line(
    mark: str, folder: Path, setup: str, command: str, env: Mapping[str, str], after_setup: str = ""
) -> list[str]:
    """`env` is set after the start-up files, which may have changed it."""
    assignments = [f"{name}={value}" for name, value in env.items()]
    return ["env", *assignments, "sh", "-c", _STAGES, "check", mark, str(folder), setup, STRICT + command, after_setup]


async def run(launch: Launch, folder: Path, output: Output, seconds: float, cancel: asyncio.Event) -> Ending:
    """Returns once nothing of the run is left. If the calling task is cancelled, the run ends too."""
    loop = asyncio.get_running_loop()
    (heard, printed), (guard_input, held) = os.pipe(), os.pipe()
    with open(heard, "rb", 0) as reading, open(held, "wb", 0) as keep_alive:  # noqa: PTH123
        try:
            guard = await _start(launch, folder, guard_input, printed)
        finally:
            os.close(printed)
            os.close(guard_input)

        def read() -> None:
            if chunk := reading.read(CHUNK_BYTES):
                output.add(chunk)
            elif chunk is not None:
                loop.remove_reader(heard)

        os.set_blocking(heard, False)
        loop.add_reader(heard, read)
        exited, cancelled = asyncio.ensure_future(guard.wait()), asyncio.ensure_future(cancel.wait())
        try:
            done, _ = await asyncio.wait([exited, cancelled], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            cancelled.cancel()
            keep_alive.close()
            with contextlib.suppress(asyncio.CancelledError):
                await exited
            for _chunk in range(LAST_CHUNKS):
                read()
            loop.remove_reader(heard)
            output.close()
    return exited.result() if exited in done else "cancelled" if done else "timed_out"


async def _start(launch: Launch, folder: Path, stdin: int, stdout: int) -> asyncio.subprocess.Process:
    # The run is no pane, so an agent that a test starts must not be taken for one.
    added = {name: value for name, value in launch.env.items() if name not in ("TALKAK_PANE_ID", "TALKAK_PROJECT_ID")}
    try:
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", _GUARD, *launch.argv),
            cwd=folder,
            env=child_environment(added),
            stdin=stdin,
            stdout=stdout,
            stderr=stdout,
            start_new_session=True,
        )
    except OSError as error:
        raise Unavailable(f"The check cannot start in {folder}: {error.strerror}. See that it exists.") from None
