"""When each change of a scan was made. Times only put changes and tools in order; what differs is told by content.

A file that was deleted, or moved with its folder, has no time of its own. The folder that held it tells the time, but
only until the next change in that folder. So it is read as soon as the event comes.
"""

import os
from collections.abc import Iterator, Mapping

from talkak.actors.checkpoints.content.scanner import Scan
from talkak.actors.checkpoints.content.timeline import Change

TICK_SECONDS = 0.02  # files are stamped by a clock that may be this much behind
HEARD_WITHIN_SECONDS = 0.5


def folder_time(root: str, path: str) -> float:
    """The time of the folder that holds `path`; 0 if that is gone."""
    return _stamp(f"{root}/{_folder_of(path)}")


def timed_changes(
    root: str, scan: Scan, heard: Mapping[str, float], *, since: float, until: float, watched: bool
) -> list[Change]:
    """All were made between `since` and `until`. `heard` has each event's `folder_time`, in the order of the events."""
    changes, last_heard = [], {(_folder_of(path), stamp): path for path, stamp in heard.items()}
    for one in scan.differences:
        own, ways = scan.found.get(one.path), list(_upwards(one.path))
        told = next((path for path in ways[:-1] if heard.get(path, 0) >= since - TICK_SECONDS), None)
        if own and _changed_at(own) >= since - TICK_SECONDS:
            earliest = at = min(_changed_at(own), until)
        elif told is not None:
            earliest = at = min(heard[told], until)
            if last_heard[_folder_of(told), heard[told]] != told:  # the time may be that of a later change
                earliest = min(at, max(since, at - HEARD_WITHIN_SECONDS))
        else:
            stamps = (_stamp(f"{root}/{path}") for path in ways[1:])
            at = min(next((stamp for stamp in stamps if stamp >= since - TICK_SECONDS), until), until)
            earliest = min(at, since)
        written_at = own.st_mtime if own else at
        changes.append(
            Change(root, *one, at, earliest, written_at, None if watched else since, one.path in scan.by_rules)
        )
    return changes


def last_change(root: str, scan: Scan, folders: set[str]) -> float:
    """The time since which a tree that was read whole has been as it is."""
    return max(*map(_changed_at, scan.found.values()), *(_stamp(f"{root}/{one}") for one in folders), 0)


def _changed_at(info: os.stat_result) -> float:
    """Rounded as a hook's time is. `st_ctime` can round the very same instant to just before or after it."""
    return info.st_ctime_ns / 1e9


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def _upwards(path: str) -> Iterator[str]:
    yield path
    while path:
        yield (path := _folder_of(path))


def _stamp(path: str) -> float:
    try:
        return _changed_at(os.lstat(path))
    except OSError:
        return 0
