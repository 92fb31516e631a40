"""Run in a pane as `resume_program REPORT SHIM AGENT ENDPOINT ARGUMENT...`: starts the agent with that endpoint.

Only the pane's shell has the user's keys, so they are compared here. A refusal is printed, and written to REPORT.
"""

import json
import os
import signal
import sys
from pathlib import Path

from talkak.actors.agents.endpoint import restore_endpoint


def main(report: str, shim: str, agent: str, endpoint: str, *arguments: str) -> None:
    env, different = restore_endpoint(agent, json.loads(endpoint), os.environ, list(arguments), Path.cwd())
    if different:
        names = ", ".join(different)
        Path(report).write_text(names)
        sys.exit(f"talkak: Not resumed. These are not as they were in this conversation: {names}.")
    # Python ignores these, and the agent's commands would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(shim, [shim, *arguments], env)


if __name__ == "__main__":
    main(*sys.argv[1:])
