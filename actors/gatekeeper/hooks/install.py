"""Puts the hook program where the agents' hook definitions look for it."""

import shlex
import sys
from pathlib import Path

import tree_sitter

import talkak
from talkak.actors.agents.gate import gate_program
from talkak.actors.agents.hook_events import HookReply
from talkak.actors.agents.manifest import vendors
from talkak.actors.gatekeeper.hooks.call import NO_REPLY, hooks_of, printed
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


def _program_source(name: str) -> str:
    """The hook program with its two tables filled in."""
    kinds = {(one.id, event): kind for one in vendors() if one.hooks for event, kind in one.hooks.EVENTS.items()}
    unchecked = {key: _unchecked_replies(*key) for key, kind in kinds.items() if kind == "before_tool"}
    source = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return source.replace("{}  # by agent", f"{kinds!r}  # by agent").replace(
        "{}  # filled", f"{unchecked!r}  # filled"
    )


def _unchecked_replies(agent: str, event_name: str) -> tuple[bytes, bytes]:
    event, cause = hooks_of(agent).decode(event_name, {}), "Talkak could not check this command (see `talkak doctor`)."
    question = printed(agent, event, HookReply("ask", cause))
    refusal = printed(agent, event, HookReply("deny", f"Not run. {cause} Ask the user."))
    return question and NO_REPLY + question, refusal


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
    files = {program: _program_source(program.name).encode(), launcher: script.encode(errors="surrogateescape")}
    for path, content in files.items():
        if not path.exists() or path.read_bytes() != content or not path.stat().st_mode & 0o100:
            write_atomically(path, content, 0o700)
