"""How soon the window shows its panes, and what it costs while nothing happens.

Talkak is up, with panes that each show a block of a colour of their own. The clock runs from starting `talkak open`
until every colour is in Xvfb's framebuffer. Memory and CPU are then the window process's own, over a quiet period.
Switching is timed from starting xdotool, which presses the shortcut, until the other project's panes are drawn.
"""

import argparse
import mmap
import time

import psutil

from benchmarks.harness import grid_side, percentile, report, scratch_instance
from tests.support.display import xvfb
from tests.support.waiting import PATIENCE
from tests.support.window import focus, window_process, xdotool


def marked_panes(instance, count, green):
    """Open a project, and return each pane's colour as a run of the framebuffer's bytes."""
    project, marks = instance.project(), []
    for blue in range(count):
        script = f"ls -l --color /usr/bin | head -60; printf '\\033[48;2;255;{green};{blue}m    \\033[m'; exec cat"
        instance.pane(project, "sh", "-c", script, side=grid_side(blue))
        marks.append(bytes((blue, green, 255)))
    return marks


def wait_for_marks(screen, marks, *, shown=True):
    deadline, left = time.monotonic() + PATIENCE, list(marks)
    while left:
        if any(screen.find((left[-1] + alpha) * 8) >= 0 for alpha in (b"\xff", b"\0")) == shown:
            left.pop()
        else:
            assert time.monotonic() < deadline, f"{len(left)} panes did not change"
            time.sleep(0.01)


def measure(panes, runs, quiet):
    with (
        scratch_instance() as instance,
        xvfb("1440x900", "-fbdir", str(instance.root)) as display,
        (instance.root / "Xvfb_screen0").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as screen,
    ):
        instance.up()
        marks, others = marked_panes(instance, panes, 0), marked_panes(instance, panes, 9)
        starts, work = [], []
        for _ in range(runs):
            started = time.perf_counter()
            with window_process(instance, display) as process:
                wait_for_marks(screen, marks)
                starts.append(time.perf_counter() - started)
                work.append(sum(psutil.Process(process.pid).cpu_times()[:2]))
            wait_for_marks(screen, marks, shown=False)
        report(f"{panes} panes: start to painted, p50", percentile(starts, 0.5), "s")
        report(f"{panes} panes: start to painted, p95", percentile(starts, 0.95), "s", at_most=1)
        report(f"{panes} panes: the window's CPU time until then, p50", percentile(work, 0.5), "s")
        if not quiet:
            return
        with window_process(instance, display) as process:
            wait_for_marks(screen, marks)
            focus(display, process, "project1")
            window = psutil.Process(process.pid)
            time.sleep(5)
            before = sum(window.cpu_times()[:2])
            time.sleep(quiet)
            report(f"{panes} quiet panes: CPU", 100 * (sum(window.cpu_times()[:2]) - before) / quiet, "%", at_most=0.3)
            report(f"{panes} quiet panes: PSS", window.memory_full_info().pss / 1e6, "MB", at_most=120)
            switches = []
            for turn in range(1, 2 * runs + 1):
                started = time.perf_counter()
                xdotool(display, "key", "--delay", 0, "ctrl+shift+Next")
                wait_for_marks(screen, others if turn % 2 else marks)
                switches.append(time.perf_counter() - started)
                time.sleep(0.3)
            report(f"{panes} panes: first switch to another project", 1000 * switches[0], "ms")
            report(f"{panes} panes: later switches, p95", 1000 * percentile(switches[1:], 0.95), "ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--quiet", type=int, default=30, help="Seconds of the quiet period.")
    options = parser.parse_args()
    measure(2, options.runs, 0)
    measure(12, options.runs, options.quiet)


if __name__ == "__main__":
    main()
