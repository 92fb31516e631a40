"""The terminal against xterm: `python -m benchmarks.terminal [latency] [redraw] [cat] [memory] [requests]`.

The whole window and xterm (with the same font, by Xft) each run on an Xvfb of their own, and show sessions of the
same tmux server. Every actor runs. A key is injected with XTEST, and the clock stops when the pixel that the pane's
program changes in answer has changed in Xvfb's framebuffer. Where both are measured, they take turns.

latency  12 panes are in sight, and keys come 20 to 40 ms apart. Then another pane runs `cat` without end; then each
         of the other eleven prints 30 coloured lines a second.
redraw   A program writes 300 frames of 200x50 new cells at 60 Hz. Counted are the frames whose last cells show.
cat      From the key that starts `cat` of 50 MB of text in 200x50 cells until its end shows; the median of 5.
memory   The window's PSS with 12 panes full of text, and after a flood in one with the others streaming.
requests Esc just after attaching, a paste, and scrolling back and finding in a full history, in the widget alone.
"""

import argparse
import contextlib
import itertools
import random
import statistics
import subprocess
import sys
import time

import psutil

from benchmarks import terminal_programs as programs
from benchmarks.harness import grid_side, percentile, report, scratch_instance, timed
from benchmarks.terminal_desktop import desktop
from talkak.proto.messages.terminal import TerminalKeys
from talkak.proto.messages.workspace import ProjectRemove
from tests.support.terminal_view import Shown
from tests.support.terminals import Recorder, open_terminal, tmux
from tests.support.waiting import eventually
from tests.support.window import spin, window_process

RED, GREEN, BLUE = 0xFF0000, 0x00FF00, 0x0000FF
FRAME_GREYS = {0x010101 * (8 + 10 * (colour - 232)) for colour in programs.FRAME_GREYS}
PARTS = ("latency", "redraw", "cat", "memory", "requests")


def program(*arguments):
    return [sys.executable, "-IS", programs.__file__, *map(str, arguments)]


class Bench:
    def __init__(self, instance, ours, theirs):
        self.instance, self.ours, self.theirs = instance, ours, theirs
        self.text = instance.root / "text"
        lines = "".join(f"{programs.prose(40 + n % 80)}\n" for n in range(10_000))
        self.text.write_text((lines * (50_000_000 // len(lines) + 1))[:50_000_000])

    @contextlib.contextmanager
    def window(self, command, others=0):
        """Yield the window's process and the other panes. Alone, the pane has 200x50 cells."""
        project = self.instance.project()
        pane = self.instance.pane(project, *command)
        rest = [self.instance.pane(project, *program("load", self.text), side=grid_side(n + 1)) for n in range(others)]
        with window_process(self.instance, self.ours.name) as process:
            window = self.ours.take_window(process)
            size = [1920, 1100]
            while True:
                self.ours.xdotool("windowsize", window, *size)
                eventually(lambda: len(tmux(self.instance, "list-clients").splitlines()) > others)
                time.sleep(0.5)
                columns, rows = map(
                    int, tmux(self.instance, "display", "-pt", pane, "#{pane_width} #{pane_height}").split()
                )
                if others or (columns, rows) == (programs.COLUMNS, programs.ROWS):
                    break
                size = [size[0] + 8 * (programs.COLUMNS - columns), size[1] + 17 * (programs.ROWS - rows)]
            yield psutil.Process(process.pid), rest
        self.instance.call(ProjectRemove(project=project.id, close_panes=True))

    @contextlib.contextmanager
    def xterm(self, command):
        project = self.instance.project()
        pane = self.instance.pane(project, *command)
        attach = [self.instance.bin / "tmux", "-S", self.instance.home.socket("tmux"), "attach", "-t", pane]
        look = ["-geometry", f"{programs.COLUMNS}x{programs.ROWS}", "-fa", "JetBrains Mono:pixelsize=13"]
        with subprocess.Popen(
            ["xterm", "-tn", "xterm-256color", *look, "-e", *attach],
            env=self.instance.env | {"DISPLAY": self.theirs.name},
        ) as process:
            try:
                self.theirs.take_window(process)
                eventually(lambda: tmux(self.instance, "list-clients", "-t", pane))
                time.sleep(0.5)
                yield
            finally:
                process.terminate()
        self.instance.call(ProjectRemove(project=project.id, close_panes=True))

    def tell(self, panes, key):
        for pane in panes:
            self.instance.call(TerminalKeys(pane=pane, keys=[key]))
        time.sleep(1)

    def latency(self, options):
        with self.window(program("echo"), others=11) as (_, rest), self.xterm(program("echo")):
            spots = {screen: screen.find(RED) for screen in (self.ours, self.theirs)}
            idle = {screen: [] for screen in spots}
            for _, screen in itertools.product(range(4), spots):
                idle[screen] += keystrokes(screen, spots[screen], options.keys // 4)
            base, peer = (statistics.median(idle[screen]) for screen in spots)
            report("key to pixel, idle, p50: xterm", peer, "ms")
            report("key to pixel, idle, p50", base, "ms", at_most=2.5 * peer)
            report("key to pixel, idle, p99", percentile(idle[self.ours], 0.99), "ms")
            for name, panes, key in (("one pane floods", rest[:1], "f"), ("eleven stream", rest, "s")):
                self.tell(panes, key)
                samples = keystrokes(self.ours, spots[self.ours], options.keys)
                self.tell(panes, "q")
                report(f"key to pixel, {name}, p50", statistics.median(samples), "ms", at_most=2 * base)
                report(f"key to pixel, {name}, p99", percentile(samples, 0.99), "ms", at_most=16)

    def redraw(self, _):
        for kind, target in (("plain", 58), ("colour", 45), ("CJK", 45)):
            with self.window(program("redraw", kind)):
                report(f"200x50 redraws at 60 Hz, {kind}", frame_rate(self.ours), "fps", at_least=target)
                with self.xterm(program("redraw", kind)):
                    report(f"200x50 redraws at 60 Hz, {kind}: xterm", frame_rate(self.theirs), "fps")

    def cat(self, _):
        with self.window(program("cat", self.text)), self.xterm(program("cat", self.text)):
            spots = {screen: screen.find(RED) for screen in (self.ours, self.theirs)}
            seconds = {screen: [] for screen in spots}
            for colour, screen in itertools.product((GREEN, RED, GREEN, RED, GREEN), spots):
                seconds[screen].append(screen.seconds_to(spots[screen], colour, poll=0.005))
        ours, theirs = map(statistics.median, seconds.values())
        report("cat of 50 MB: xterm", theirs, "s")
        report("cat of 50 MB", ours, "s", at_most=1.05 * theirs)

    def memory(self, options):
        with self.window(program("echo"), others=11) as (window, rest):
            self.tell(rest[:1], "f")
            self.tell(rest[1:], "s")
            time.sleep(3)
            before = window.memory_full_info().pss / 1e6
            report("the window's PSS with 12 panes", before, "MB", at_most=120)
            time.sleep(options.flood_seconds)
            after = window.memory_full_info().pss / 1e6
            report(f"the same after {options.flood_seconds} s of flood", after, "MB", at_most=min(120, before * 1.03))

    def requests(self, _):
        def milliseconds(act, finished):
            started = time.perf_counter()
            act()
            while not finished():
                spin(0.001)
            return 1000 * (time.perf_counter() - started)

        recorder = Recorder(self.instance, "\x1b[?2004h")
        shown = Shown(self.instance, recorder.pane)
        report("Esc to the program", milliseconds(lambda: shown.view.send(b"\x1b"), recorder.new), "ms")
        text = self.text.read_text()[:1_000_000]
        pasting = milliseconds(lambda: shown.view.paste_text(text), lambda: recorder.new().endswith(b"[201~"))
        report("paste of 1 MB", pasting, "ms")
        shown.close()
        for lines in (1000, 10_000):
            pane = open_terminal(self.instance, "sh", "-c", f'head -{lines} "$0"; echo THE END; cat', self.text)
            self.instance.wait_for_text(pane, "THE END")
            view = (shown := Shown(self.instance, pane, size=(1000, 700))).view
            report(
                f"first scroll, {lines:,} lines of history",
                milliseconds(lambda s=shown: s.wheel(1), lambda v=view: v.top),
                "ms",
            )
            view.find_text()
            field = shown.frame.focusWidget()
            report("  find a letter in them", milliseconds(lambda f=field: f.setText("e"), view.marks), "ms")
            shown.close()
        reads = timed(lambda: self.instance.screen(pane), 50)
        report("terminal.read, p50", 1000 * statistics.median(reads), "ms")


def keystrokes(screen, spot, count):
    """Milliseconds for each."""
    samples = []
    for _ in range(count):
        time.sleep(random.uniform(0.02, 0.04))
        samples.append(1000 * screen.seconds_to(spot, GREEN if screen.pixel(spot) == RED else RED))
    return samples


def frame_rate(screen):
    spot, seen = screen.find(BLUE), [BLUE]
    screen.press()
    started = time.perf_counter()
    while len(seen) == 1 or seen[-1] != BLUE:
        assert time.perf_counter() < started + 60, "the frames did not end"
        if (colour := screen.pixel(spot)) != seen[-1]:
            seen.append(colour)
        time.sleep(0.002)
    greys = [grey for grey, _ in itertools.groupby(rgb for rgb in seen if rgb in FRAME_GREYS)]
    return len(greys) / max(time.perf_counter() - started, programs.FRAMES / programs.HERTZ)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--keys", type=int, default=200, help="for each figure of latency")
    parser.add_argument("--flood-seconds", type=int, default=10, help="600 for the long run")
    options = parser.parse_args()
    with scratch_instance() as instance, desktop() as ours, desktop() as theirs:
        bench = Bench(instance.up(), ours, theirs)
        for part in options.parts:
            getattr(bench, part)(options)


if __name__ == "__main__":
    main()
