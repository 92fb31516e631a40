"""File events. Each one only means "look again": scan after starting to watch, and on a slow timer too."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from talkak.actors.runtime.actor import Actor
from talkak.proto.bus.socket import Callback

# Without opens and reads, or an actor's own reading would wake it.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]
POLL_SECONDS = 1


class Watcher:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._observer = Observer()
        self._observer.start()

    def watch(self, folder: Path, changed: Callable[[set[Path]], object], *, recursive: bool = False) -> Callback:
        """Call `changed` on the actor's loop with the paths that changed. Returns a function that stops watching.

        While the folder is missing or the system has no watches left, `changed` gets the folder itself each second.
        """
        return _Watch(self._actor, self._observer, folder, changed, recursive).stop


class _Watch(events.FileSystemEventHandler):
    def __init__(
        self, actor: Actor, observer: BaseObserver, folder: Path, changed: Callable[[set[Path]], object], deep: bool
    ) -> None:
        self._actor, self._observer, self._folder, self._changed, self._deep = actor, observer, folder, changed, deep
        self._loop = asyncio.get_running_loop()
        self._paths: set[Path] = set()
        self._stop: Callback | None = None
        self._start()

    def stop(self) -> None:
        if self._stop:
            with contextlib.suppress(KeyError):
                self._stop()
            self._stop = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = {Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path}
        self._loop.call_soon_threadsafe(self._collect, paths)

    def _start(self) -> None:
        try:
            watch = self._observer.schedule(self, str(self._folder), recursive=self._deep, event_filter=_CHANGES)
        except OSError:
            self._stop = self._actor.after(POLL_SECONDS, self._poll)
        else:
            self._stop = lambda: self._observer.unschedule(watch)

    def _poll(self) -> None:
        if self._folder.exists():
            self._collect({self._folder})  # this tries to watch the folder again
        else:
            self._stop = self._actor.after(POLL_SECONDS, self._poll)

    def _collect(self, paths: set[Path]) -> None:
        if not self._paths:
            self._loop.call_soon(self._deliver)
        self._paths |= paths

    def _deliver(self) -> None:
        paths, self._paths = self._paths, set()
        if not self._stop or not paths:
            return
        if self._folder in paths:
            # The folder itself went or was replaced, which ends the system's watch.
            self.stop()
            self._start()
        self._actor.run(lambda: self._changed(paths))
