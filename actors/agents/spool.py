"""Writing to the hook spool from Python. Hooks import this, so it imports almost nothing.

The spool has one file for each event: a header line, then JSON. The header is the pane, the project, and
`$TALKAK_LAUNCH`: the agent, its process id, and `interactive`, `headless` or `nested`.
"""

import json
import os
import time


def note(event: str, **fields: object) -> None:
    """Tell hook_tailer something, now or when it is next up. Never fails: an agent must not depend on Talkak."""
    try:
        header = " ".join(os.environ[name] for name in ("TALKAK_PANE_ID", "TALKAK_PROJECT_ID", "TALKAK_LAUNCH"))
        name = f"{os.environ['TALKAK_SPOOL']}/{os.getpid()}-{time.time_ns()}"
        with open(name, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(f"{header}\n{json.dumps({'talkak_event': event, **fields})}")
    except (OSError, KeyError):
        pass


def held(what: str) -> None:
    """This hook now waits for the user: the pane is `blocked` until `released`, or until this process ends."""
    note("held", holder=os.getpid(), text=what)


def released(*, allowed: bool) -> None:
    """The user has answered this hook, whether it was `held` or is a PermissionRequest."""
    note("released", holder=os.getpid(), allowed=allowed)
