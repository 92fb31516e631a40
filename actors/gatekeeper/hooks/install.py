"""Puts the hook program where the agents' hook definitions look for it."""

import json
import shlex
import sys
from pathlib import Path

import tree_sitter

import talkak
from talkak.actors.agents import AGENTS
from talkak.actors.agents.gate import gate_program
from talkak.actors.agents.hook_output import refuse
from talkak.actors.gatekeeper.hooks.call import say, vendor_module
from talkak.actors.gatekeeper.hooks.missed import MISSED
from talkak.actors.runtime.files import write_atomically
from talkak.proto.host.paths import Home

_LAUNCHER = """#!/bin/sh
# Written by Talkak's gatekeeper. It does nothing once Talkak is uninstalled.
[ -x {python} ] && [ -r {program} ] && exec {python} -I -S {program} "$1" "$2" {arguments}
exec cat >/dev/null
"""


def hook_socket(home: Home) -> Path:
    return home.socket("gate")


def _unchecked_replies() -> dict[tuple[str, str], tuple[bytes, bytes]]:
    cause = "Talkak could not check this command (see `talkak doctor`)."
    return {
        (agent, event): (
            say(question) if (question := vendor_module(agent, "hook_replies").ask_user(event, cause)) else b"",
            json.dumps(refuse(event, f"Not run. {cause} Ask the user.")).encode(),
        )
        for agent in AGENTS
        for event in vendor_module(agent, "hook_replies").COMMAND_EVENTS
    }


def install(home: Home) -> None:
    launcher = gate_program(home)
    program = launcher.with_name("hook_program.py")
    (launcher.parent / MISSED).mkdir(mode=0o700, parents=True, exist_ok=True)
    # Python starts without its site folders, which is quicker, and is told the two that the rules need.
    packages = [Path(str(module.__file__)).parent.parent for module in (talkak, tree_sitter)]
    arguments = shlex.join(map(str, (hook_socket(home), launcher.parent, home.config, *packages)))
    script = _LAUNCHER.format(
        python=shlex.quote(sys.executable), program=shlex.quote(str(program)), arguments=arguments
    )
    source = Path(__file__).with_name(program.name).read_text(encoding="utf-8")
    files = {
        program: source.replace("{}  # filled in", f"{_unchecked_replies()!r}  # filled in").encode(),
        launcher: script.encode(errors="surrogateescape"),
    }
    for path, content in files.items():
        if not path.exists() or path.read_bytes() != content or not path.stat().st_mode & 0o100:
            write_atomically(path, content, 0o700)
