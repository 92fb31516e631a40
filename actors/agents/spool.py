"""The hook spool: one file for each event, with a header line and then JSON.

The header is the pane, its project, and `$TALKAK_LAUNCH`: the agent, its process id and its mode. The file's time is
the event's. Hooks write with `sh`; the launcher writes with `note`.
"""

import json
import os
import time
from collections.abc import Mapping
from pathlib import Path

from talkak.proto.paths import Home

LAUNCH_EVENT = "TalkakLaunch"


def spool_folder(home: Home) -> Path:
    return home.store("hook_tailer") / "spool"


def note(env: Mapping[str, str], event: Mapping[str, object]) -> None:
    header = " ".join(env[name] for name in ("TALKAK_PANE_ID", "TALKAK_PROJECT_ID", "TALKAK_LAUNCH"))
    name = f"{env['TALKAK_SPOOL']}/{os.getpid()}-{time.time_ns()}"
    with open(name, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(f"{header}\n{json.dumps(event)}")
