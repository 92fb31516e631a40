"""An X server whose pixels can be read and whose keys can be pressed, for the terminal benchmark."""

import contextlib
import ctypes
import ctypes.util
import mmap
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.display import xvfb
from tests.support.waiting import PATIENCE, eventually

X11, XTEST = (ctypes.CDLL(ctypes.util.find_library(name)) for name in ("X11", "Xtst"))
X11.XOpenDisplay.restype = ctypes.c_void_p
POLL_SECONDS = 0.00005


class Desktop:
    def __init__(self, name, pixels):
        self.name, self._pixels = name, pixels
        self._display = ctypes.c_void_p(X11.XOpenDisplay(name.encode()))
        self._key = X11.XKeysymToKeycode(self._display, ord("a")) & 0xFF
        header = struct.unpack_from(">25I", pixels)  # of an XWD file
        self._start, self._stride = header[0] + 12 * header[19], header[12]

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env={"DISPLAY": self.name}, capture_output=True, text=True).stdout.split()

    def take_window(self, process):
        """There is no window manager to place it or give it the keyboard."""
        window = eventually(lambda: self.xdotool("search", "--onlyvisible", "--pid", process.pid))[-1]
        self.xdotool("windowmove", window, 0, 0, "windowfocus", window, "mousemove", 5000, 5000)
        return window

    def press(self):
        for down in (True, False):
            XTEST.XTestFakeKeyEvent(self._display, self._key, down, 0)
        X11.XFlush(self._display)

    def find(self, rgb):
        """A spot inside the first patch of this colour."""
        run = rgb.to_bytes(3, "little")
        pattern = (run + b"\0") * 8, (run + b"\xff") * 8
        return (
            eventually(lambda: max(self._pixels.find(one, self._start) for one in pattern) + 1) - 1 + 4 * self._stride
        )

    def pixel(self, spot):
        return int.from_bytes(self._pixels[spot : spot + 3], "little")

    def seconds_to(self, spot, rgb, poll=POLL_SECONDS):
        """From a key press until the spot has this colour."""
        started = time.perf_counter()
        self.press()
        while self.pixel(spot) != rgb:
            assert time.perf_counter() < started + PATIENCE, "the key had no effect"
            time.sleep(poll)
        return time.perf_counter() - started


@contextlib.contextmanager
def desktop():
    shared_memory = "/dev/shm" if Path("/dev/shm").is_dir() else None  # Xvfb syncs the file after each change
    with (
        tempfile.TemporaryDirectory(dir=shared_memory) as folder,
        xvfb("2200x1200", "-fbdir", folder) as name,
        Path(folder, "Xvfb_screen0").open("rb") as file,
    ):
        opened = Desktop(name, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
        try:
            yield opened
        finally:
            X11.XCloseDisplay(opened._display)
