"""Runs the user's `gh`, and turns each way that it fails into a message of its own."""

import asyncio
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from talkak.actors.tasks.git.user_git import end_group
from talkak.actors.tasks.outside_text import plain_line
from talkak.proto.errors import Refused, TalkakError, Unavailable
from talkak.proto.host.environment import child_environment

LIMIT_SECONDS = 120
MAX_QUOTED_CHARACTERS = 300
NO_LOGIN_EXIT_CODE = 4
_UNATTENDED = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
# These would put colours or a trace into what gh prints, or point its git at another repo.
_DROPPED = {"GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GIT_DIR", "GIT_WORK_TREE"}
T = TypeVar("T")


class RateLimited(Refused):
    """GitHub takes no more requests from this user for now."""


class Gh:
    def __init__(self, environment: Mapping[str, str], folder: Path) -> None:
        self._folder = folder
        self._environment = child_environment(_UNATTENDED, {k: v for k, v in environment.items() if k not in _DROPPED})

    async def text(self, *arguments: str, stdin: str = "") -> str:
        # A relative entry of PATH would let a repo bring its own gh.
        folders = [folder for folder in self._environment["PATH"].split(":") if Path(folder).is_absolute()]
        if not (program := shutil.which("gh", path=":".join(folders))):
            raise Unavailable(
                "Pull requests need GitHub's `gh`, which is not on your PATH. See https://cli.github.com."
            )
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            program,
            *arguments,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=self._folder,
            env=self._environment,
            start_new_session=True,
        )
        try:
            output, complaint = await asyncio.wait_for(process.communicate(stdin.encode()), LIMIT_SECONDS)
        except TimeoutError:
            end_group(process.pid)
            await process.wait()
            raise Unavailable(f"`gh` gave no answer in {LIMIT_SECONDS} seconds. Check your network.") from None
        if process.returncode:
            raise _failure(process.returncode, plain_line(complaint.decode(errors="replace")))
        return output.decode(errors="replace")

    async def json(self, shape: TypeAdapter[T], *arguments: str) -> T:
        """gh prints empty fields, and exits with 0, when a server's reply has the wrong shape."""
        try:
            return shape.validate_json(await self.text(*arguments))
        except ValidationError as error:
            field = plain_line(".".join(map(str, error.errors()[0]["loc"]))) or "JSON"
            raise TalkakError(
                f"`gh {' '.join(arguments[:2])}` printed no valid {field}. Try again, or update `gh`."
            ) from None


def _failure(code: int, said: str) -> TalkakError:
    # gh's words for a foreign remote also suggest a login, so they are tested first.
    if re.search(r"none of the git remotes|no git remotes", said, re.IGNORECASE):
        return Refused(
            "No remote of this repo is on a GitHub host that `gh` knows. Use `talkak task merge --push` or, for "
            "GitHub Enterprise, run `gh auth login --hostname HOST`."
        )
    if code == NO_LOGIN_EXIT_CODE or re.search(r"HTTP 401|401 Unauthorized|Bad credentials", said):
        return Refused("`gh` is not logged in to GitHub, or its login has expired. Run `gh auth login`.")
    if re.search(r"rate limit|HTTP 429|submitted too quickly", said, re.IGNORECASE):
        return RateLimited("GitHub's rate limit for your account is used up. It is lifted within an hour; try then.")
    return TalkakError(f"`gh` failed: {said[:MAX_QUOTED_CHARACTERS] or f'exit code {code}.'}")
