"""Runs git as the user would, with their hooks, filters, identity and signing. It is for commands that write."""

import asyncio
import contextlib
import os
import re
import signal
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from talkak.actors.common.git import GitFailed
from talkak.actors.common.masking import mask
from talkak.proto.host.environment import child_environment

LIMIT_SECONDS = 1800
MAX_QUOTED_CHARACTERS = 800
# Left over from wherever Talkak was started, these would point git at another repo or change what a path means.
_DROPPED = re.compile(
    r"GIT_(DIR|COMMON_DIR|\w*WORK_TREE|INDEX_FILE|\w*OBJECT_DIRECTOR\w+|NAMESPACE|PREFIX|\w+_PATHSPECS|\w+_DATE)"
)
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": ":"}
_NOTE_PID_THEN_RUN = 'echo $$ >"$0" && exec "$@"'
_HINT = re.compile(r"(?m)^hint:.*")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


async def user_git(
    folder: Path | str,
    *arguments: str,
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    env: Mapping[str, str] | None = None,
    pid_file: Path | None = None,
) -> str:
    """Return standard output, or raise `GitFailed` with the last words of git and its hooks.

    git gets a session of its own and files in place of pipes, so the end of this actor does not stop it halfway.
    `pid_file` names the process while it runs, and stays behind if git or this actor is killed.
    """
    inherited = {name: value for name, value in os.environ.items() if not _DROPPED.fullmatch(name)}
    command = ["git", "--no-pager", "-C", str(folder), *arguments]
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as complaints:
        given.write(stdin)
        given.seek(0)
        process = await asyncio.create_subprocess_exec(
            *(["sh", "-c", _NOTE_PID_THEN_RUN, str(pid_file)] if pid_file else []),
            *command,
            stdin=given,
            stdout=output,
            stderr=complaints,
            env=child_environment(_UNATTENDED | dict(env or {}), inherited),
            start_new_session=True,
        )
        try:
            code = await asyncio.wait_for(process.wait(), LIMIT_SECONDS)
        except TimeoutError:
            end_group(process.pid)
            await process.wait()
            raise GitFailed(f"git or a hook ran for over {LIMIT_SECONDS // 60} minutes, and was stopped.") from None
        if code < 0:
            end_group(process.pid)
            raise GitFailed(f"git was killed by signal {-code}.")
        if pid_file:
            pid_file.unlink(missing_ok=True)
        output.seek(0)
        complaints.seek(0)
        if code not in ok:
            said = mask(_COLOUR.sub("", (complaints.read() or output.read()).decode(errors="replace")))
            line = " ".join((_HINT.sub("", said).strip() or said).split()) or f"exit code {code}."
            raise GitFailed(f"git: {'…' * (len(line) > MAX_QUOTED_CHARACTERS)}{line[-MAX_QUOTED_CHARACTERS:]}")
        return os.fsdecode(output.read())


def end_group(pid: int) -> None:
    """End a git that `user_git` started, with the hooks and filters that it runs."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
