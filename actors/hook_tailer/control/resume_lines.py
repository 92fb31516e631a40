"""What is typed into a pane's shell to resume a conversation."""

import json
import shlex
import sys
from pathlib import Path

from talkak.actors.agents.launching import installed
from talkak.actors.agents.manifest import vendor
from talkak.actors.hook_tailer.state.model import ResumableConversation
from talkak.proto.host.paths import Home

# A killed agent leaves its last screen, which would be read as the new one's.
_CLEAR = r"printf '\033[?1049l\033[H\033[2J'"


def arguments(last: ResumableConversation) -> list[str]:
    return vendor(last.start.agent).launch.resume_arguments(last.session, list(last.start.flags or ()))


def script(home: Home, last: ResumableConversation, report: Path, words: list[str]) -> str:
    """Returns a script that starts the agent with `words`, and then with the script's own arguments.

    A script is needed because one line of typed text cannot be quoted right for every shell.
    """
    agent = last.start.agent
    program = [sys.executable, "-I", "-m", "talkak.actors.agents.resume_program", str(report)]
    command = [*program, str(installed(home) / "bin" / agent), agent, json.dumps(last.start.endpoint), *words]
    return f'{_CLEAR}\ncd {shlex.quote(last.cwd)} && exec {shlex.join(command)} "$@"\n'


def line_for_the_user(last: ResumableConversation) -> str:
    """The line has the agent's bare name, so that the user's alias applies."""
    start = last.start
    home = f"{vendor(start.agent).home_variable}={shlex.quote(start.home)} " if start.home else ""
    return f" cd {shlex.quote(last.cwd)} && {home}{shlex.join([start.agent, *arguments(last)])}"
