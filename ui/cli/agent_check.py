"""Tells whether an agent runs this command, for the commands that only the user may give."""

import contextlib
import os

# Talkak's shim sets the first; each agent sets one of the others, also outside Talkak.
_AGENT_MARKERS = ("TALKAK_AGENT", "CLAUDECODE", "CODEX_THREAD_ID")


def run_by_agent() -> bool:
    if any(marker in os.environ for marker in _AGENT_MARKERS):
        return True
    import psutil

    # An agent can clear its command's environment, but not its own.
    for ancestor in psutil.Process().parents():
        with contextlib.suppress(psutil.Error):
            if _AGENT_MARKERS[0] in ancestor.environ():
                return True
    return False
