"""Where each unfinished tool runs. An agent may tell that as the tool starts, and not when it asks for permission."""

from collections import deque

from talkak.actors.agents.signals import Signal
from talkak.actors.common.masking import mask_command
from talkak.proto.messages.status import ToolFolder, ToolFolderGet

MAX_TOOLS = 500


class ToolFolders:
    def __init__(self) -> None:
        self._started: deque[tuple[str, Signal]] = deque(maxlen=MAX_TOOLS)

    def hear(self, pane: str, signal: Signal) -> None:
        """The caller has masked the signal's text."""
        if signal.kind == "tool_started":
            self._started.append((pane, signal))
        elif signal.kind in ("tool_ended", "stop", "interrupted"):
            left = (one for one in self._started if not _ends(signal, one[1]))
            self._started = deque(left, maxlen=MAX_TOOLS)

    def find(self, request: ToolFolderGet) -> ToolFolder:
        wanted = (request.pane, request.session, request.tool, mask_command(request.subject))
        folders = {one.cwd for pane, one in self._started if (pane, one.session, one.tool, one.text) == wanted}
        return ToolFolder(folder=folders.pop() if len(folders) == 1 else None)


def _ends(signal: Signal, started: Signal) -> bool:
    if (signal.session, signal.subagent) != (started.session, started.subagent):
        return False
    return signal.kind != "tool_ended" or signal.tool_id == started.tool_id
