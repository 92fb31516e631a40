"""Finds the user's own agents, and checks them for `talkak doctor`."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
from collections.abc import Mapping
from pathlib import Path

from talkak.actors.agents import AGENTS
from talkak.actors.agents.launching import installed
from talkak.actors.agents.manifest import vendor, vendors
from talkak.actors.claude_wrapper.install import SHIMS_MARK
from talkak.actors.claude_wrapper.shells import pane_launch
from talkak.proto.host.environment import child_environment
from talkak.proto.host.paths import Home
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.launch import AgentInfo, Agents, Programs

PATIENCE_SECONDS = 20


def list_agents() -> Agents:
    return Agents(
        agents=[
            AgentInfo(
                id=one.id,
                name=one.name,
                install=one.install,
                prompt_flags=list(one.prompt_flags),
                parts=[part for part, module in one.parts._asdict().items() if module],
            )
            for one in vendors()
        ]
    )


async def find_programs(home: Home) -> Programs:
    # Start-up files may print, so the answer has a mark before it.
    launch = pane_launch(installed(home), ["sh", "-c", r'printf "\0%s" "$PATH"'])
    _, found, path = (await _output(launch.argv, launch.env)).rpartition("\0")
    folders = (path if found else child_environment()["PATH"]).split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if not os.access(Path(folder, SHIMS_MARK), os.F_OK))
    return Programs(path=path, programs={name: real for name in AGENTS if (real := shutil.which(name, path=path))})


async def check_programs(home: Home) -> list[Finding]:
    found = await find_programs(home)
    findings = []
    for agent in AGENTS:
        remedy = f"Install it with `{vendor(agent).install}`."
        if not (program := found.programs.get(agent)):
            findings.append(Finding(subject=agent, level="warning", detail="Not on your PATH.", remedy=remedy))
        elif version := (await _output([program, "--version"], {"PATH": found.path})).strip():
            findings.append(
                Finding(subject=agent, level="ok", detail=f"{version[:80]} at {program}{_drift(agent, version)}")
            )
            for limit in vendor(agent).launch.restrictions():
                findings.append(Finding(subject=agent, level="warning", detail=limit, remedy="Ask your administrator."))
        else:
            findings.append(Finding(subject=agent, level="error", detail=f"{program} does not run.", remedy=remedy))
    return findings


def _drift(agent: str, printed: str) -> str:
    tested = vendor(agent).tested
    own, known = (re.search(r"(\d+)\.(\d+)\.(\d+)", text) for text in (printed, tested))
    newer = own and known and [*map(int, own.groups())] > [*map(int, known.groups())]
    return f". It is newer than {tested}, the newest that Talkak was tested with." if newer else ""


async def _output(argv: list[str], env: Mapping[str, str]) -> str:
    quiet, pipe = asyncio.subprocess.DEVNULL, asyncio.subprocess.PIPE
    with contextlib.suppress(OSError):
        process = await asyncio.create_subprocess_exec(
            *argv, env=child_environment(env), stdin=quiet, stdout=pipe, stderr=quiet, start_new_session=True
        )
        try:
            return os.fsdecode((await asyncio.wait_for(process.communicate(), PATIENCE_SECONDS))[0])
        except TimeoutError:
            os.killpg(process.pid, signal.SIGKILL)
    return ""
