"""Decides which turn made a change, from the tools that were running then. A change that no tool made is the user's.

In order of certainty: a tool that names the file; one that can write anything, in that tree; and among several of
those, the one whose text has the file's name, or that ran far more briefly than the others.
"""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from talkak.actors.checkpoints.content.timeline import Change
from talkak.actors.checkpoints.turns.reach import Extent, name_key
from talkak.actors.common.git_files import upwards

FAR_BRIEFER = 5
_BACKUP_ENDING = re.compile(r"(?:\.~\d+)?~$|[.-](?:bak|backup|orig|old|e)$")  # as `sed -i.bak` and `cp -b` add
_GENERATED = re.compile(
    r"(?:^|/)(?:__pycache__|__snapshots__|coverage|htmlcov|test-results|target|[^/]*_cache|[^/]*\.egg-info)/"
    r"|(?:^|/)\.coverage$|\.(?:pyc|log|lcov|tsbuildinfo)$"
)


class Tool(NamedTuple):
    turn: int | None  # None for Talkak's own writing, such as an undo
    pane: str
    root: str
    began: float
    ended: float  # infinite while it runs
    extent: Extent
    reaching_from: float  # until then it waited for approval
    paths: frozenset[str]
    names: frozenset[int]


class Author(NamedTuple):
    turn: int | None = None
    suspects: tuple[int, ...] = ()  # if there is no telling: the turns that may have made it


def author_of(change: Change, tools: Sequence[Tool]) -> Author:
    """`tools` are in the order in which they began."""
    for since in dict.fromkeys((change.at, change.earliest)):
        running = [tool for tool in tools if tool.began <= change.at and since <= tool.ended]
        if running and (author := _among(change, running)):
            return author
    return Author()


def _among(change: Change, running: list[Tool]) -> Author | None:
    ways = [*upwards(change.file), _BACKUP_ENDING.sub("", change.file)]
    if named := [tool for tool in running if not tool.paths.isdisjoint(ways)]:
        return _one_of([tool for tool in named if change.file in tool.paths] or named)
    name, folder = name_key(PurePosixPath(change.path).name), name_key(PurePosixPath(change.root).name)
    near = [t for t in running if t.reaching_from <= change.at and (t.root in ways or t.names & {name, folder})]
    generated = _GENERATED.search(change.path)
    if able := [tool for tool in near if tool.extent == "any" or (tool.extent == "generated" and generated)]:
        return _one_of([tool for tool in able if name in tool.names] or able)
    # Tests seldom write source files, and the user often does while they run.
    suspects = _turns([tool for tool in near if tool.extent == "generated"])
    return Author(suspects=suspects) if suspects else None


def _one_of(tools: list[Tool]) -> Author:
    briefest = min(reversed(tools), key=_duration)
    others = [tool for tool in tools if tool.pane != briefest.pane]
    if all(_duration(other) > FAR_BRIEFER * _duration(briefest) for other in others):
        return Author(briefest.turn)
    return Author(suspects=_turns(tools))


def _duration(tool: Tool) -> float:
    return tool.ended - tool.began


def _turns(tools: list[Tool]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(tool.turn for tool in tools if tool.turn))
