"""CPU and memory of the machine and of each pane's process tree. Nothing is sampled unless someone asks."""

import asyncio
import contextlib
import time
from collections import defaultdict
from typing import NamedTuple

import psutil

from talkak.actors.runtime.actor import Actor
from talkak.proto.messages.gauges import Load, LoadSample, PaneLoad
from talkak.proto.messages.terminal import TerminalList

SHORTEST_SECONDS, LONGEST_SECONDS = 0.25, 10  # between the two samples that give a CPU figure


class _Tree(NamedTuple):
    cpu_seconds: float
    memory: int
    processes: int


class _Sample(NamedTuple):
    at: float
    busy_seconds: float
    all_seconds: float
    trees: dict[str, _Tree]


class LoadMeter:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._last: _Sample | None = None

    async def measure(self, request: LoadSample) -> Load:
        terminals = (await self._actor.call(TerminalList())).terminals
        roots = {terminal.pane: terminal.pid for terminal in terminals if not terminal.ended}
        before = self._last
        if not before or time.monotonic() - before.at > LONGEST_SECONDS:
            before = await asyncio.to_thread(_sample, roots)
        now = before
        if request.wait or before is self._last:
            await asyncio.sleep(before.at + SHORTEST_SECONDS - time.monotonic())
            now = await asyncio.to_thread(_sample, roots)
        self._last = now
        memory = psutil.virtual_memory()
        panes = []
        for pane, tree in now.trees.items():
            spent = max(0.0, tree.cpu_seconds - before.trees.get(pane, tree).cpu_seconds)
            share = round(100 * spent / max(now.at - before.at, SHORTEST_SECONDS), 1)
            panes.append(PaneLoad(pane=pane, cpu_percent=share, memory=tree.memory, processes=tree.processes))
        busy = (now.busy_seconds - before.busy_seconds) / max(now.all_seconds - before.all_seconds, 0.01)
        return Load(
            cpu_percent=round(100 * min(1.0, max(0.0, busy)), 1),
            cores=psutil.cpu_count() or 1,
            memory_used=memory.total - memory.available,
            memory_total=memory.total,
            panes=panes,
            cpu_known=now is not before,
        )


def _sample(roots: dict[str, int]) -> _Sample:
    children: defaultdict[int, list[int]] = defaultdict(list)
    for process in psutil.process_iter(["ppid"]):
        children[process.info["ppid"]].append(process.pid)
    times = psutil.cpu_times()._asdict()
    total = sum(seconds for name, seconds in times.items() if not name.startswith("guest"))  # also counted as user
    trees = {pane: _tree(root, children) for pane, root in roots.items()}
    return _Sample(time.monotonic(), total - times["idle"] - times.get("iowait", 0), total, trees)


def _tree(root: int, children: defaultdict[int, list[int]]) -> _Tree:
    pids, seconds, memory = [root], 0.0, 0
    for pid in pids:
        pids += children[pid]
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            # With the children that have ended, or a build of many short compilers would look idle.
            seconds += sum(process.cpu_times()[:4])
            memory += process.memory_info().rss
    return _Tree(seconds, memory, len(pids))
