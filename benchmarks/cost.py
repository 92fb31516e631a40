"""What Talkak costs: starting, idling and the bus.

The quiet panes hold real agents (eight Claude Code, four Codex) that have each done a turn with a commit, a fact and a
card. CPU and PSS are summed over supervisord, the actors, the tmux server and its clients, the window, and what Talkak
runs for each agent, such as its MCP relay; not over the agents and their shells.

The bus's rate is that of one publisher on the actors' own runner, at a subscriber in another process.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import zmq

from benchmarks.harness import report, scratch_instance, timed
from talkak.proto.bus.socket import new_socket
from tests.support import main_job
from tests.support.agents import start_agent
from tests.support.display import xvfb
from tests.support.window import window_process

PUBLISHER = """
import asyncio, sys
from talkak.actors.runtime.actor import Actor
from talkak.proto.messages.status import PaneState
from talkak.proto.host.paths import Home

async def main():
    actor = Actor("benchmark", Home.from_environment())
    actor.open()
    await asyncio.sleep(0.5)
    for number in range(int(sys.argv[1])):
        actor.publish(PaneState(pane="p", project="x", state="tool", since=number, agent="claude", detail="Bash"))
        if number % 100 == 0:
            await asyncio.sleep(0)
    await asyncio.sleep(2)

asyncio.run(main())
"""


def own_processes(instance):
    return [process for process in instance.processes() if not process.name().startswith(("bash", "claude", "codex"))]


def pss(instance):
    return sum(process.memory_full_info().pss for process in own_processes(instance)) / 1e6


def cpu_seconds(processes):
    """From the scheduler, in nanoseconds: ticks of 10 ms are too coarse for a process that sleeps."""
    tasks = (task for process in processes for task in Path(f"/proc/{process.pid}/task").iterdir())
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def idle(instance, label, seconds, at_most):
    time.sleep(25)  # let start-up finish, and the MCP host leave
    processes = own_processes(instance)
    before = cpu_seconds(processes)
    time.sleep(seconds)
    report(
        f"CPU, 12 quiet panes, {label}", 100 * (cpu_seconds(processes) - before) / seconds, "% core", at_most=at_most
    )
    report(f"PSS, 12 quiet panes, {label}", pss(instance), "MB", at_most=450)


def starting(instance):
    samples = []
    for _ in range(5):
        samples += timed(instance.up, 1)
        instance.run("down")
    report("`talkak up` from cold, worst of 5", max(samples), "s", at_most=4)


def bus_rate(instance, events=200_000):
    with new_socket(zmq.SUB, rcvtimeo=5000, rcvhwm=0) as subscriber:
        subscriber.connect(instance.home.events_address)
        subscriber.subscribe("pane.state")
        with subprocess.Popen([sys.executable, "-c", PUBLISHER, str(events)], env=instance.env):
            subscriber.recv_multipart()
            (seconds,) = timed(lambda: [subscriber.recv_multipart() for _ in range(events - 1)], 1)
    report("events from an actor to a subscriber, none lost", events / seconds, "a second", at_least=20_000)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idle-seconds", type=float, default=30)
    options = parser.parse_args()
    with scratch_instance() as instance, xvfb() as display:
        starting(instance)
        project = instance.up().project(git=True)
        for number in range(12):
            agent, job = start_agent(instance, "codex" if number % 3 == 2 else "claude", project), f"job{number}x"
            agent.turn(f"do {job}", *main_job.steps(job))
        idle(instance, "window closed", options.idle_seconds, 0.2)
        with window_process(instance, display):
            idle(instance, "window open", options.idle_seconds, 0.5)
    with scratch_instance() as instance:
        bus_rate(instance.up("bus"))


if __name__ == "__main__":
    main()
