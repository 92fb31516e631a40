"""Tells when a transcript may have changed: by file events, and by timers where those can be missed."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.watcher import Watcher
from talkak.actors.transcript_scanner.ingest.sources import histories

RESCAN_SECONDS = 300
POLL_SECONDS, LATELY_SECONDS = 0.25, 300  # for the files of a history that is `polled`


class TranscriptWatch:
    def __init__(self, actor: Actor, changed: Callable[[str, str], object], rescan: Callable[[], object]) -> None:
        self._actor, self._changed, self._rescan = actor, changed, rescan
        self._watcher = Watcher(actor)
        self._folders = {folder: agent for agent, history in histories().items() for folder in history.folders()}
        self._watched: set[Path] = set()
        self._lately: dict[tuple[str, str], float] = {}
        actor.after(RESCAN_SECONDS, self._rescan_now)

    def everywhere(self) -> dict[str, str]:
        """Returns each folder with its agent, and starts to watch the folders that exist by now."""
        self._watch()
        return {str(folder): agent for folder, agent in self._folders.items()}

    def include(self, agent: str, transcript: str) -> None:
        """A shell's start-up files can give an agent another home than Talkak knows of."""
        path = Path(transcript)
        if agent not in histories() or not path.is_absolute():
            return
        if folder := histories()[agent].folder_of(path):
            if not any(folder.resolve() == known.resolve() for known in self._folders):
                self._folders[folder] = agent
                self._rescan()
            self._watch()
        self._notice(agent, {path})

    def _watch(self) -> None:
        for folder, agent in self._folders.items():
            # A missing folder is polled, which is not worth it for an agent that was never run, or for an archive.
            expected = folder.parent.exists() and folder.name == histories()[agent].folders()[0].name
            if folder not in self._watched and (expected or folder.exists()):
                self._watched.add(folder)
                self._watcher.watch(folder, partial(self._notice, agent), recursive=True)

    def _notice(self, agent: str, paths: set[Path]) -> None:
        history = histories()[agent]
        for path in map(str, paths):
            self._changed(agent, path)
            if history.polled and history.holds_sessions(path):
                if not self._lately:
                    self._actor.after(POLL_SECONDS, self._poll)
                self._lately[agent, path] = time.time()

    def _poll(self) -> None:
        for (agent, path), noticed in list(self._lately.items()):
            self._changed(agent, path)
            if time.time() - max(noticed, _written(path)) > LATELY_SECONDS:
                del self._lately[agent, path]
        if self._lately:
            self._actor.after(POLL_SECONDS, self._poll)

    def _rescan_now(self) -> None:
        self._actor.after(RESCAN_SECONDS, self._rescan_now)
        self._rescan()


def _written(path: str) -> float:
    try:
        return Path(path).stat().st_mtime
    except OSError:
        return 0
