"""What hooks cost an agent, and how soon their news arrives.

    python -m benchmarks.hooks [--minutes 30]

Hooks are the installed command, run by `sh -c` with a payload on standard input, as both agents run them. Each actor
is up. A delay runs from before that `sh` is started to the `pane.state` event at a subscriber in another process. The
busy agents each start or end a command twice a second, with 4 KB of output, and none of them is a real CLI, so that the
machine's time goes to Talkak; the window is open meanwhile. The start of an agent is timed around a program that
exits at once.
"""

import argparse
import itertools
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.harness import percentile, report, scratch_instance, timed
from talkak.actors.agents.launching import installed
from talkak.proto.client import Client
from talkak.proto.messages.actor import ACTORS, Ping
from talkak.proto.messages.status import PaneState, StatusList
from tests.support.display import xvfb
from tests.support.hook_source import HookSource
from tests.support.window import window_process

AGENTS, PROJECTS, HOOKS_A_SECOND = 50, 10, 2
MEMORY_SAMPLES = 9
OUTPUT = "tests/test_billing.py::test_refund_keeps_tax PASSED\n" * 80


class Subscriber(threading.Thread):
    """Notes when each tool's label first arrived, and when it went."""

    def __init__(self, home):
        super().__init__(daemon=True)
        self.home, self.arrived, self.listening, self.changed = home, {}, threading.Event(), threading.Event()

    def run(self):
        last = {}
        for event in Client(self.home).events(PaneState):
            self.listening.set()
            if event:
                key = (event.detail, "PreToolUse") if event.state == "tool" else (last.get(event.pane), "PostToolUse")
                self.arrived.setdefault(key, time.perf_counter())
                last[event.pane] = event.detail
                self.changed.set()


def fire(source, number, fired):
    """Even numbers start a command, and odd ones end it."""
    event, name = ("PreToolUse", "PostToolUse")[number % 2], f"{source.pane}-{number // 2}"
    result = {"tool_response": {"stdout": OUTPUT}} if number % 2 else {}
    fired[f"Bash: {name}", event] = time.perf_counter()
    source.fire(event, tool_name="Bash", tool_input={"command": name}, tool_use_id=name, **result)


def delays(instance, subscriber, fired):
    instance.call(StatusList())
    time.sleep(0.5)
    return [1000 * (subscriber.arrived.get(key, float("inf")) - at) for key, at in fired.items()]


def one_agent(instance, subscriber, source):
    fired, costs = {}, []
    for number in range(400):
        costs += timed(lambda number=number: fire(source, number, fired), 1)
        time.sleep(0.02)
    report("time that a recording hook adds to the agent, p95", 1000 * percentile(costs, 0.95), "ms", at_most=10)
    samples = delays(instance, subscriber, fired)
    report("hook fired to pane.state, p50", percentile(samples, 0.5), "ms")
    report("hook fired to pane.state, p95", percentile(samples, 0.95), "ms", at_most=20)


def many_agents(instance, subscriber, sources, seconds, window):
    actors = {name: psutil.Process(instance.call(Ping(), to=name).pid) for name in ACTORS}
    tailer, fired = actors["hook_tailer"], {}
    watched = actors | {"window": psutil.Process(window.pid)}
    began, used, memory = time.perf_counter(), sum(tailer.cpu_times()[:2]), []
    count = int(seconds * HOOKS_A_SECOND / 2) * 2 * len(sources)
    with ThreadPoolExecutor(8) as pool:
        for turn in range(count):
            time.sleep(max(0, began + turn / len(sources) / HOOKS_A_SECOND - time.perf_counter()))
            pool.submit(fire, sources[turn % len(sources)], turn // len(sources), fired)
            if (turn + 1) * MEMORY_SAMPLES // count > len(memory):
                memory.append({name: process.memory_full_info().uss / 1e6 for name, process in watched.items()})
    samples, busy = delays(instance, subscriber, fired), f"{len(sources)} busy agents"
    report(f"{busy}: hook fired to pane.state, p95", percentile(samples, 0.95), "ms", at_most=50)
    report(f"{busy}: hook_tailer's CPU for each hook", 1000 * (sum(tailer.cpu_times()[:2]) - used) / count, "ms")
    for name in watched:
        print(f"{name:<20}", *(f"{sample[name]:6.1f}" for sample in memory), " MB of its own, at even steps")
    growth = sum(memory[-1].values()) - sum(memory[MEMORY_SAMPLES // 3 - 1].values())
    report(f"{busy}: growth of actors and window in the last {seconds * 2 / 3:.0f} s", growth, "MB", at_most=5)
    for name, action in (
        ("status.list", lambda: instance.call(StatusList())),
        ("talkak pane list", lambda: instance.run("pane", "list")),
    ):
        report(f"{len(sources)} panes: {name}, p50", 1000 * percentile(timed(action, 11), 0.5), "ms")


def launches(instance, source):
    env = {key: value for key, value in source.env.items() if key != "TALKAK_LAUNCH"} | {"TALKAK_REAL": "/usr/bin/true"}
    _, terminal = os.openpty()
    for agent in ("claude", "codex"):
        shim = installed(instance.home) / "bin" / agent
        samples = timed(lambda shim=shim: subprocess.run([shim], env=env, stdout=terminal, check=True), 21)
        report(f"time that the shim adds to a start of {agent}, p50", 1000 * percentile(samples, 0.5), "ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=0.5, help="how long the busy agents work")
    options = parser.parse_args()
    with scratch_instance() as instance:
        projects, subscriber = [instance.up().project() for _ in range(PROJECTS)], Subscriber(instance.home)
        subscriber.start()
        subscriber.listening.wait()
        places = itertools.islice(itertools.cycle(projects), AGENTS + 1)
        first, *sources = (HookSource(instance, instance.pane(project, "cat"), project) for project in places)
        one_agent(instance, subscriber, first)
        launches(instance, first)
        with xvfb() as display, window_process(instance, display) as window:
            time.sleep(5)  # let it start
            many_agents(instance, subscriber, sources, options.minutes * 60, window)


if __name__ == "__main__":
    main()
