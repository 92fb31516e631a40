"""Starts the user's shell so that their start-up files run as usual, and the shims are first on PATH afterwards."""

import os
import pwd
import shutil
from collections.abc import Mapping
from pathlib import Path

from talkak.actors.agents import AGENTS
from talkak.proto.host.environment import child_environment
from talkak.proto.messages.launch import Launch


def pane_launch(installed: Path, command: list[str]) -> Launch:
    """A command runs after the start-up files too, so that it finds what typing it would find."""
    env, shims = child_environment(), str(installed / "bin")
    launch = _in_shell(installed / "shell", command, env)
    return Launch(argv=launch.argv, env=launch.env | {"TALKAK_SHIMS": shims, "PATH": shims + os.pathsep + env["PATH"]})


def _in_shell(folder: Path, command: list[str], env: Mapping[str, str]) -> Launch:
    shell = shutil.which(env.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell) or "/bin/sh"
    # An agent's name stays a bare word, for the user's alias or function of that name to apply.
    program, words = (command[0], command[1:]) if command and command[0] in AGENTS else ("exec", command)
    match Path(shell).name:
        case "bash":
            run = ["-c", f'{program} "$@"', "bash", *words] if command else []
            return Launch(argv=[shell, "--rcfile", str(folder / "bashrc"), "-i", *run], env={})
        case "zsh":
            run = ["-c", f"_talkak_first; eval '{program} \"$@\"'", "zsh", *words] if command else []
            redirect = {"ZDOTDIR": str(folder), "TALKAK_USER_ZDOTDIR": env.get("ZDOTDIR", "")}
            return Launch(argv=[shell, "-l", "-i", *run], env=redirect)
        case "fish":
            run = ["-c", f"{program} $argv", "--", *words] if command else []
            return Launch(argv=[shell, "-l", "-i", "-C", "source $TALKAK_SHIMS/../shell/startup.fish", *run], env={})
    # tmux hands a command of one word to `sh -c`.
    return Launch(argv=["/usr/bin/env", *(command or [shell])], env={})
