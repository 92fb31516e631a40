"""What runs in the panes of the terminal benchmark: `python terminal_programs.py NAME [ARGUMENT]`."""

import itertools
import os
import random
import signal
import subprocess
import sys
import time
import tty

RED, GREEN, BLUE = 196, 46, 21  # of the 256 colours, so that every terminal draws them alike
BACKGROUNDS, FRAME_GREYS = range(232, 238), range(238, 256)
COLUMNS, ROWS, FRAMES, HERTZ = 200, 50, 300, 60
chance = random.Random(1)
WORDS = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(2, 9))) for _ in range(5000)]


def write(text):
    sys.stdout.buffer.write(text.encode() if isinstance(text, str) else text)
    sys.stdout.buffer.flush()


def patch(colour, row=1):
    return f"\x1b[{row}H\x1b[0;48;5;{colour}m  \x1b[m"


def await_key(colour, row):
    """Show a patch until then, also after the pane is resized."""
    signal.signal(signal.SIGWINCH, lambda *_: write("\x1b[2J" + patch(colour, row)))
    write("\x1b[?25l" + patch(colour, row))
    return os.read(0, 1)


def prose(width):
    return " ".join(chance.choices(WORDS, k=width // 3))[:width]


def echo():
    """Each key changes the colour of the first cells."""
    for colour in itertools.cycle((RED, GREEN)):
        write(patch(colour))
        os.read(0, 1)


def load(file):
    """`f` floods, `s` streams 30 coloured lines a second, as a busy agent does, and any key stops either."""
    while True:
        if (key := os.read(0, 1)) not in b"fs":
            continue
        command = (
            ["sh", "-c", 'while cat "$0"; do :; done', file] if key == b"f" else [sys.executable, __file__, "stream"]
        )
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0) as running:
            os.read(0, 1)
            os.killpg(running.pid, 9)


def stream():
    lines = [f"\x1b[3{n % 6 + 1}m{prose(12)}\x1b[m {prose(60)}\r\n" for n in range(97)]
    for line in itertools.cycle(lines):
        write(line)
        time.sleep(1 / 30)


def _line(kind):
    if kind == "plain":
        return prose(COLUMNS)
    if kind == "colour":  # 2,000 runs a frame, each in other colours than its neighbours
        text = prose(COLUMNS)
        pairs = ((chance.randrange(16, 232), chance.choice(BACKGROUNDS)) for _ in itertools.count())
        return "".join("\x1b[38;5;{};48;5;{}m".format(*next(pairs)) + text[x : x + 5] for x in range(0, COLUMNS, 5))
    return "".join(chr(chance.choice((0xAC00, 0x4E00)) + chance.randrange(1000)) for _ in range(COLUMNS // 2))


def redraw(kind):
    """After a key, draw every cell anew at 60 Hz. The last cells drawn tell the frame by their grey."""
    screens = ["".join(f"\x1b[{row + 1}H{_line(kind)}" for row in range(ROWS)) for _ in FRAME_GREYS]
    frames = [(screen + patch(grey, ROWS)).encode() for screen, grey in zip(screens, FRAME_GREYS, strict=True)]
    while await_key(BLUE, ROWS):
        started = time.monotonic()
        for number in range(FRAMES):
            time.sleep(max(0, started + number / HERTZ - time.monotonic()))
            write(frames[number % len(frames)])


def cat(file):
    for colour in itertools.cycle((RED, GREEN)):
        await_key(colour, ROWS)
        subprocess.run(["cat", file], check=True)


if __name__ == "__main__":
    if os.isatty(0):
        tty.setcbreak(0)
    globals()[sys.argv[1]](*sys.argv[2:])
