"""Starts the user's shell so that their start-up files run as usual, and the shims are first on PATH afterwards.

Those files may start another shell, as with `exec fish`. So while they run, zsh finds Talkak's start-up file through
ZDOTDIR and fish through XDG_DATA_DIRS, and TALKAK_COMMAND has the pane's command for that shell to take over.
"""

import os
import pwd
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from talkak.actors.agents import AGENTS
from talkak.proto.host.environment import child_environment
from talkak.proto.messages.launch import Launch

DATA_FOLDERS = "/usr/local/share:/usr/share"  # what an unset XDG_DATA_DIRS means
MAX_VARIABLE_BYTES = 120_000  # Linux starts no program that has a longer one


def pane_launch(installed: Path, command: list[str]) -> Launch:
    """A command runs after the start-up files and the prompt's hooks too, so that it finds what typing it would."""
    env, shims = child_environment(), str(installed / "bin")
    launch = _in_shell(installed / "shell", command, env)
    return Launch(argv=launch.argv, env=launch.env | {"TALKAK_SHIMS": shims, "PATH": shims + os.pathsep + env["PATH"]})


def _in_shell(folder: Path, command: list[str], env: Mapping[str, str]) -> Launch:
    shell = shutil.which(env.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell) or "/bin/sh"
    # An agent's name stays a bare word, for the user's alias or function of that name to apply.
    program, words = (command[0], command[1:]) if command and command[0] in AGENTS else ("exec", command)
    line = " ".join([program, *map(_quoted, words)]) if command else ""
    hand_over = {
        "ZDOTDIR": str(folder),
        "TALKAK_USER_ZDOTDIR": env.get("ZDOTDIR", ""),
        "XDG_DATA_DIRS": f"{folder}:{env.get('XDG_DATA_DIRS') or DATA_FOLDERS}",
        "TALKAK_COMMAND": line if len(os.fsencode(line)) <= MAX_VARIABLE_BYTES else "",
    }
    match Path(shell).name:
        case "bash":
            run = ["-c", f'_talkak_prompt; {program} "$@"', "bash", *words] if command else []
            return Launch(argv=[shell, "--rcfile", str(folder / "bashrc"), "-i", *run], env=hand_over)
        case "zsh":
            run = ["-c", f"_talkak_prompt; eval '{program} \"$@\"'", "zsh", *words] if command else []
            return Launch(argv=[shell, "-l", "-i", *run], env=hand_over)
        case "fish":
            run = ["-c", f"_talkak_prompt; {program} $argv", "--", *words] if command else []
            return Launch(argv=[shell, "-l", "-i", "-C", "source $TALKAK_SHIMS/../shell/startup.fish", *run], env={})
    # tmux hands a command of one word to `sh -c`.
    return Launch(argv=["/usr/bin/env", *(command or [shell])], env={})


def _quoted(word: str) -> str:
    """For zsh and fish alike, which differ on a backslash within quotes."""
    return "'" + re.sub(r"['\\]", r"'\\\g<0>'", word) + "'"
