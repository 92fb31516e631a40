"""A private X server."""

import contextlib
import os
import subprocess


@contextlib.contextmanager
def xvfb(size="1440x900", *options):
    """Yield the value for DISPLAY."""
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset", *options]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        try:
            with os.fdopen(read) as announced:
                yield f":{int(announced.readline())}"
        finally:
            server.terminate()
