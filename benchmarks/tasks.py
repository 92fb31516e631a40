"""Tasks, review and collisions.

A new task is timed from its request to the reply, against `git worktree add` alone, on repos of 200 and 20,000 files.
A diff is timed from the review command to the painted view. A collision is timed from the second agent's write, by the
file's own time, to the event at a subscriber; the agents are the real Claude Code.
"""

import itertools
import statistics
import time
from pathlib import Path

from benchmarks.harness import report, scratch_instance, timed
from talkak.proto.messages.tasks import CollisionsChanged, ReviewGet, TaskNew
from talkak.ui.desktop.features.review.scroll import ReviewScroll
from tests.support.agents import FLAGS, Agent, Say, Write
from tests.support.window import open_window

DONE = '<dk-summary>{"kind": "note", "headline": "Written"}</dk-summary>'
NUMBERS = itertools.count()


def repo_of(instance, files):
    project = instance.project(git=True)
    root = Path(project.folders[0])
    for number in range(files):
        (root / f"d{number // 50}").mkdir(exist_ok=True)
        (root / f"d{number // 50}/f{number}.py").write_text(f"value = {number}\n" * 40)
    (root / ".gitignore").write_text(".env\n")
    (root / ".worktreeinclude").write_text(".env\n")
    (root / ".env").write_text("A=1\n")
    instance.git(root, "add", ".")
    instance.git(root, "-c", "gc.auto=0", "commit", "-qm", "Files")
    return project


def new_task(instance, project, *command):
    return instance.call(TaskNew(project=project.id, name=f"task{next(NUMBERS)}", command=list(command)))


def time_new_task(instance, files):
    project, extra = repo_of(instance, files), []
    for _ in range(5):
        plain = ("worktree", "add", "-q", instance.root / f"plain{next(NUMBERS)}")
        (alone,) = timed(lambda plain=plain: instance.git(project.folders[0], *plain), 1)
        extra.append(timed(lambda: new_task(instance, project), 1)[0] - alone)
    report(f"new task beyond `git worktree add`, {files:,} files, median", statistics.median(extra), "s", at_most=0.5)
    return project


def time_review(instance, project, files, lines):
    pane = new_task(instance, project)
    for number in range(files):
        code = "".join(f"def function_{n}(value): return value * {n}  # note\n" for n in range(lines // files))
        Path(pane.cwd, f"new{number}.py").write_text(code)
    name, target = f"{lines:,}-line diff in {files} files", 200 if lines <= 10_000 else None
    report(f"{name}: bus", 1000 * statistics.median(timed(lambda: instance.call(ReviewGet(pane=pane.id)), 5)), "ms")
    report(f"{name}: CLI", 1000 * statistics.median(timed(lambda: instance.run("review", pane.id), 3)), "ms")
    with open_window(instance) as window:

        def opened():
            window.api.run("review.open", pane=pane.id)
            window.until(lambda: [view for view in window.find(ReviewScroll) if view.rows])[0].viewport().repaint()

        report(f"{name}: window, first opening", 1000 * timed(opened, 1)[0], "ms", at_most=target)


def time_collisions(instance, project):
    agents, samples = [], []
    for _ in range(2):
        pane = new_task(instance, project, "claude", *FLAGS["claude"])
        instance.trust(pane.cwd)
        agents.append(Agent(instance, "claude", project, pane.id).await_prompt())
        agents[-1].folder = Path(pane.cwd)
    events = instance.client.events(CollisionsChanged)
    next(events)
    for number in range(10):
        name = f"shared{number}.py"
        agents[0].turn("Write", Write(name, "a = 1\n"), Say(DONE))
        agents[1].send("Write", Write(name, "a = 2\n"), Say(DONE))
        next(event for event in events if event and name in [collision.path for collision in event.collisions])
        samples.append(time.time() - (agents[1].folder / name).stat().st_mtime)
        agents[1].wait("done")
    events.close()
    report("second edit to collision, with trial merge, worst of 10", max(samples), "s", at_most=1)


def main():
    with scratch_instance() as instance:
        small = time_new_task(instance.up(), 200)
        for files, lines in ((1, 10_000), (200, 10_000), (1000, 100_000)):
            time_review(instance, small, files, lines)
        time_collisions(instance, time_new_task(instance, 20_000))


if __name__ == "__main__":
    main()
