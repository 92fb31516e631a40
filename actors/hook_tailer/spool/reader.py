"""Reads the hook spool. `talkak.actors.agents.spool` describes its files."""

import contextlib
import json
import os
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from talkak.actors.agents.manifest import vendor
from talkak.actors.agents.signals import Signal, Start, text_of
from talkak.actors.agents.spool import LATEST_PREFIX, LAUNCH_EVENT, LAUNCH_KEY, MAX_EVENT_BYTES, MAX_LATEST_BYTES, TALLY
from talkak.actors.common.masking import mask_arguments
from talkak.actors.hook_tailer.state.processes import masked_endpoint

WRITING_SECONDS = 30  # a file that is still not whole after this long lost its writer


class Spooled(NamedTuple):
    stamp: int  # nanoseconds
    name: str


class SpooledHook(NamedTuple):
    pane: str
    project: str
    start: Start
    nested: bool  # an agent started it, so it is not the pane's own
    signals: list[Signal]


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.skipped: Counter[str] = Counter()

    def waiting(self) -> list[Spooled]:
        """Oldest first. The clock of files is coarse; within one tick, process ids tell the order."""
        try:
            with os.scandir(self.folder) as entries:
                found = [Spooled(entry.stat().st_mtime_ns, entry.name) for entry in entries if entry.name != TALLY]
        except FileNotFoundError:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return []
        return sorted(found, key=lambda file: (file.stamp, file.name.partition("-")[0].zfill(10), file.name))

    def read(self, file: Spooled) -> SpooledHook | None:
        """None for a file to drop. Raises `BlockingIOError` for one that is still being written."""
        at, limit = file.stamp / 1e9, MAX_LATEST_BYTES if file.name.startswith(LATEST_PREFIX) else MAX_EVENT_BYTES
        try:
            with (self.folder / file.name).open("rb") as stream:
                if os.fstat(stream.fileno()).st_size > limit:
                    return self._skip("too large")
                header, _, body = stream.read().decode(errors="replace").partition("\n")
            event = json.loads(body)
        except (OSError, RecursionError):
            return self._skip("unreadable")
        except ValueError:
            if abs(time.time() - at) < WRITING_SECONDS:
                raise BlockingIOError from None
            return self._skip("cut off")
        try:
            pane, project, agent, pid, mode = header.split(" ")
            if not (live := vendor(agent).live):
                return None
            start = Start(agent, int(pid), headless=mode != "interactive")
            if event.get(LAUNCH_KEY) != LAUNCH_EVENT:
                return SpooledHook(pane, project, start, mode == "nested", live.read_hook(event, at))
            flags = tuple(mask_arguments(event["flags"]))
            endpoint = masked_endpoint(event["endpoint"]) if "endpoint" in event else None
            start = Start(agent, start.pid, start.headless, flags, event["cwd"], event["home"], endpoint)
            session, silenced = event["session"], text_of(event, "silenced")
            launched = Signal("launched", at, f"{agent} was launched", session=session, text=silenced, start=start)
            return SpooledHook(pane, project, start, mode == "nested", [launched])
        except (ValueError, LookupError, TypeError, AttributeError):
            return self._skip("malformed")

    def remove(self, file: Spooled) -> None:
        (self.folder / file.name).unlink(missing_ok=True)

    def reset_tally(self, read: list[Spooled]) -> None:
        """Make room for new hooks, once these files have been read."""
        tally = self.folder / TALLY
        with contextlib.suppress(FileNotFoundError, ValueError, IndexError):
            kept = sum(file.name.startswith(LATEST_PREFIX) for file in read)
            if (dropped := int(tally.read_text().split()[2]) - kept) > 0:
                self.skipped["dropped as the spool was full"] += dropped
        tally.unlink(missing_ok=True)

    def _skip(self, reason: str) -> SpooledHook | None:
        self.skipped[reason] += 1
        return None
