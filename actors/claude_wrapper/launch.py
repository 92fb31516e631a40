"""Run by a shim as `launch FOLDER... AGENT PID OUTPUT ARGUMENT...`: prints `sh` code that adds Talkak to this start.

It asks no actor, so it works while Talkak is down. If it fails, the shim starts the agent as it was typed.
"""

import contextlib
import json
import os
import shlex
import sys
from pathlib import Path

from talkak.actors.agents.endpoint import read_endpoint
from talkak.actors.agents.launching import LaunchCall, Launcher, installed
from talkak.actors.agents.manifest import vendor
from talkak.actors.agents.spool import LAUNCH_EVENT, LAUNCH_KEY, spool_folder
from talkak.proto.host.paths import Home

DEFAULT_DIRECTIVE = "default"


def directive_file(home: Home, project: str) -> Path:
    return installed(home) / "directives" / f"{project}.md"


def plan(home: Home, agent: str, pid: str, output: str, arguments: list[str]) -> str:
    launcher = vendor(agent).launch
    invocation = launcher.read_invocation(arguments)
    if invocation is None:
        return ""
    headless = invocation.headless or output != "terminal"
    mode = "nested" if "TALKAK_LAUNCH" in os.environ else "headless" if headless else "interactive"
    directive = directive_file(home, os.environ["TALKAK_PROJECT_ID"])
    if not directive.exists():
        directive = directive_file(home, DEFAULT_DIRECTIVE)
    directed = mode == "interactive" and directive.exists() and directive.stat().st_size > 0
    env = {
        "TALKAK_AGENT": agent,
        "TALKAK_LAUNCH": f"{agent} {pid} {mode}",
        "TALKAK_HOOK": str(installed(home) / "hook"),
        "TALKAK_SPOOL": str(spool_folder(home)),
        "TALKAK_DIRECTIVE": str(directive) if directed else "",
        "TALKAK_ADDED_FOLDERS": "\n".join(_added_folders(launcher, arguments)),
    }
    call = LaunchCall(
        arguments, home, os.environ["TALKAK_PANE_ID"], mode == "interactive", directive if directed else None
    )
    env |= launcher.variables(call)
    words = launcher.arguments(call)
    event: dict[str, object] = {
        LAUNCH_KEY: LAUNCH_EVENT,
        "cwd": str(Path.cwd()),
        "home": os.environ.get(vendor(agent).home_variable, ""),
        "flags": invocation.flags if mode == "interactive" else invocation.endpoint_flags,
        "session": invocation.session,
        "silenced": invocation.silenced,
    }
    # Settings that cannot be understood leave the endpoint unknown, and must not cost the agent its hooks.
    with contextlib.suppress(OSError, TypeError, AttributeError):
        event["endpoint"] = read_endpoint(agent, os.environ, arguments, Path.cwd())
    lines = [
        f"export {shlex.join(f'{name}={value}' for name, value in env.items())}",
        f'printf %s {shlex.quote(json.dumps(event))} | "$TALKAK_HOOK" {LAUNCH_EVENT} 2>/dev/null',
        f"set -- {shlex.join(words)}",
    ]
    return "\n".join(lines)


def _added_folders(launcher: Launcher, arguments: list[str]) -> list[str]:
    """Hooks get them from the environment, so they are known while Talkak is down too."""
    try:
        written = launcher.added_folders(os.environ, arguments, Path.cwd())
        folders = [str(Path(folder).expanduser().resolve()) for folder in written if folder]
    except (OSError, TypeError, AttributeError, ValueError, RuntimeError):
        return []  # settings that cannot be understood must not cost the agent its hooks
    return [folder for folder in folders if "\n" not in folder]


if __name__ == "__main__":
    data, config, logs, runtime, agent, pid, output, *arguments = sys.argv[1:]
    home = Home(Path(data), Path(config), Path(logs), Path(runtime))
    sys.stdout.buffer.write(os.fsencode(plan(home, agent, pid, output, arguments)))
