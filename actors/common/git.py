"""Runs git passively: a repo's own configuration starts no program, and nothing is fetched."""

import asyncio
import os
import subprocess
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from talkak.proto.errors import TalkakError, TimedOut, Unavailable
from talkak.proto.host.environment import child_environment

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "gc.auto=0",
    "maintenance.auto=false",
)
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",  # or a read could take the index lock from an agent
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
# They say where the user's own settings are, such as the list of files to ignore everywhere.
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
# Diff drivers are switched off per command: pass these to log, diff and show, and --no-textconv to blame.
NO_DRIVERS = ("--no-ext-diff", "--no-textconv")
LIST_SETTINGS = ("config", "-z", "--show-scope", "--name-only", "--list")


class GitFailed(TalkakError):
    pass


def git_command(folder: Path | str, *arguments: str) -> list[str]:
    return ["git", "--no-pager", "-C", str(folder), *(part for s in _SETTINGS for part in ("-c", s)), *arguments]


def git_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name in _INHERITED or not name.startswith("GIT_")}
    return child_environment(_VARIABLES | dict(extra or {}), inherited)


async def git(
    folder: Path | str,
    *arguments: str,
    stdin: bytes = b"",
    ok: Collection[int] = (0,),
    env: Mapping[str, str] | None = None,
    seconds: float = 60,
    errors: str = "replace",
) -> str:
    """Return standard output, or raise `GitFailed` with git's own words.

    Commands that read the working tree (status, diff, add, blame without a commit) still run clean filters.
    """
    try:
        done = await asyncio.to_thread(
            subprocess.run,
            git_command(folder, *arguments),
            input=stdin,
            capture_output=True,
            env=git_environment(env),
            timeout=seconds,
        )
    except FileNotFoundError:
        raise Unavailable("git is not installed. Install it with your package manager.") from None
    except subprocess.TimeoutExpired:
        raise TimedOut(f"git took more than {seconds:g} s in {folder}.") from None
    if done.returncode not in ok:
        raise GitFailed(f"git: {' '.join(done.stderr.decode(errors='replace').split())[:400]}")
    return done.stdout.decode(errors=errors)


async def git_fields(folder: Path | str, *arguments: str, env: Mapping[str, str] | None = None) -> list[str]:
    """The output of a command that was given -z. A file name that is not UTF-8 still names its file."""
    return (await git(folder, *arguments, env=env, seconds=500, errors="surrogateescape")).split("\0")[:-1]


async def ignored_among(
    folder: Path | str, paths: Iterable[str], flags: Sequence[str] = (), env: Mapping[str, str] = {}
) -> list[str]:
    """The `paths` that the rules in `folder` ignore, and that the index lacks. `flags` are git's own."""
    # check-ignore refuses literal pathspecs. With "./" in front, no name is read as pathspec magic.
    listed, variables = nul_separated(f"./{path}" for path in paths), {**env, "GIT_LITERAL_PATHSPECS": "0"}
    asked = (*flags, "check-ignore", "-z", "--stdin")
    ignored = await git(folder, *asked, stdin=listed, ok=(0, 1), env=variables, seconds=500, errors="surrogateescape")
    return [path.removeprefix("./") for path in ignored.split("\0")[:-1]]


async def without_filters(checkout: Path | str) -> dict[str, str]:
    """Variables that keep git from running the filters in the repo's own config as it reads the working tree."""
    return filters_off(await git(checkout, *LIST_SETTINGS))


def filters_off(settings: str) -> dict[str, str]:
    """As `without_filters`, from what `LIST_SETTINGS` printed."""
    fields = settings.split("\0")
    own = (key for scope, key in zip(fields[::2], fields[1::2], strict=False) if scope in ("local", "worktree"))
    drivers = {key.rpartition(".")[0] for key in own if key.startswith("filter.")}
    keys = [f"{driver}.{name}" for driver in drivers for name in ("clean", "smudge", "process", "required")]
    variables = {"GIT_CONFIG_COUNT": str(len(keys))}
    for number, key in enumerate(keys):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    return variables


def nul_separated(fields: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{field}\0" for field in fields))
