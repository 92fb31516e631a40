"""The hook spool: one file for each event, with a header line and then JSON. claude_wrapper's `hook` script writes it.

The header is the pane, its project, and `$TALKAK_LAUNCH`: the agent, its process id and its mode. The file's time is
the event's.

The tally holds three numbers: the events since the spool was last read, their bytes, and how many came after it was
full. A full spool keeps only each pane's latest event of each kind, which is enough to tell the pane's state.
"""

from pathlib import Path

from talkak.proto.host.paths import Home

# The shim spools an event of its own for each start, whose JSON has this key and value.
LAUNCH_KEY, LAUNCH_EVENT = "hook_event_name", "TalkakLaunch"
TALLY, LATEST_PREFIX = ".tally", "latest-"
MAX_EVENTS, MAX_BYTES = 10_000, 50_000_000
MAX_EVENT_BYTES, MAX_LATEST_BYTES = 64 * 2**20, 2**17


def spool_folder(home: Home) -> Path:
    return home.store("hook_tailer") / "spool"
