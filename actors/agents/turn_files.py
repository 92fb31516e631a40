"""The two files through which claude_wrapper's `hook` script and the checkpoints actor meet. Each is named as its pane.

A hook that wants a checkpoint makes a file in the wanted folder, and the actor removes it once it has one. After a
prompt, only the first tool waits for that, and a model mostly takes longer to answer. The end of a turn waits too.

A note is text that the actor leaves for a pane's agent. The next prompt's hook prints it, and so adds it to the prompt.
"""

from pathlib import Path

from talkak.proto.host.paths import Home

PID_FILE = ".pid"  # in the wanted folder; no hook waits unless this process runs
WAIT_SECONDS = 10
NOTES = "notes"  # a folder in the actor's store


def wanted_folder(home: Home) -> Path:
    return home.runtime / "checkpoints-wanted"
