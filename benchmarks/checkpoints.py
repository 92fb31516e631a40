"""Checkpoints and undo, in a made-up repo of 2 kB files, 50 to a folder.

A checkpoint after one edit is timed over the bus in two ways: as `checkpoint.take`, which looks at every file, and as
`checkpoint.compare`, which relies on file events. Undo is timed over the bus and as a command, with a redo in between.
The size is that of the actor's whole folder on disk after the turns, each of which appends a line to three files.
"""

import random
import subprocess
import time

import click
import psutil

from benchmarks.harness import percentile, report, scratch_instance, timed
from talkak.proto.messages.actor import CatchUp, Ping
from talkak.proto.messages.checkpoints import CheckpointCompare, CheckpointTake, Period, TurnList, TurnRedo, TurnUndo
from tests.support.hooked_pane import HookedPane


def name(number):
    return f"pkg{number // 2500}/mod{number // 50}/file{number}.py"


def fill(folder, files):
    words = random.Random(1)
    for number in range(files):
        if not number % 50:
            (folder / name(number)).parent.mkdir(parents=True)
        (folder / name(number)).write_text("".join(f"v{n} = {words.random()}\n" for n in range(80)))


def disk_mb(folder):
    return int(subprocess.check_output(["du", "-sk", "--exclude=./.git", "."], cwd=folder).split()[0]) / 1000


def after(edit, action, times):
    samples = []
    for number in range(times):
        edit(number)
        samples += timed(action, 1)
    return 1000 * percentile(samples, 0.95)


def measure(instance, files, turns, times):
    project = instance.project(git=True)
    agent, target = HookedPane(instance, project), 150 if files <= 20_000 else 1000
    instance.run("down")
    fill(agent.folder, files)
    agent.shell("git -c core.bigFileThreshold=1 add . && git commit -qm Files" if files <= 20_000 else "true")
    instance.up("pty_bridge", "claude_wrapper", "hook_tailer", "checkpoints")
    take, since = CheckpointTake(folder=str(agent.folder)), time.time()
    report(f"{files:,} files: the first checkpoint", timed(lambda: instance.call(take), 1)[0], "s")
    instance.call(CatchUp(), to="checkpoints", seconds=600)
    compare = CheckpointCompare(folder=str(agent.folder), periods=[Period(since=since)])

    def edit(number):
        (agent.folder / name(number * 37 % files)).write_text(f"edited = {time.time()}\n")

    report("  after one edit, every file", after(edit, lambda: instance.call(take), times), "ms", at_most=target)
    report("  after one edit, by events", after(edit, lambda: instance.call(compare), times), "ms", at_most=target)
    report("  with no edit, by events", after(lambda _: None, lambda: instance.call(compare), times), "ms")
    for number in range(turns):
        agent.turn(*(f"echo 'turn = {number}' >> {name((number * 3 + n) * 11 % files)}" for n in range(3)))
    undo, redo = TurnUndo(pane=agent.pane), TurnRedo(pane=agent.pane)
    instance.call(undo)
    report("  undo", after(lambda _: instance.call(redo), lambda: instance.call(undo), times), "ms", at_most=500)
    as_command = after(lambda _: instance.call(redo), lambda: instance.run("undo", agent.pane), times)
    report("  talkak undo", as_command, "ms", at_most=500)
    listing = TurnList(pane=agent.pane)
    report(f"  listing {turns} turns", after(lambda _: None, lambda: instance.call(listing), times), "ms")
    ratio = disk_mb(instance.home.store("checkpoints")) / disk_mb(agent.folder)
    report(f"  the store after {turns} turns, over the checkout's size", ratio, "x", at_most=2)
    actor = psutil.Process(instance.call(Ping(), to="checkpoints").pid)
    report("  the actor's PSS", actor.memory_full_info().pss / 1e6, "MB")
    time.sleep(5)
    before = sum(actor.cpu_times()[:4])
    time.sleep(10)
    report("  its CPU at rest", 10 * (sum(actor.cpu_times()[:4]) - before), "%")


@click.command()
@click.option("--files", multiple=True, default=[200, 20_000, 200_000])
@click.option("--turns", default=200)
@click.option("--times", default=20)
def main(files, turns, times):
    for count in files:
        with scratch_instance() as instance:
            measure(instance.up("pty_bridge", "claude_wrapper", "hook_tailer"), count, turns, times)


if __name__ == "__main__":
    main()
