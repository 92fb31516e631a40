"""Waiting for something that no event announces."""

import time

from talkak.proto.errors import Unavailable

PATIENCE = 60


def eventually(look, what="", seconds=PATIENCE):
    """Return the first true value of `look()`. The limit only turns a hang into a failure; it measures nothing.

    `what` goes into the failure; it may be a function, such as one that reads a screen.
    """
    deadline, pause = time.monotonic() + seconds, 0.01
    while True:
        try:
            if found := look():
                return found
        except Unavailable as error:
            found = error
        assert time.monotonic() < deadline, f"still {found!r}: {what() if callable(what) else what}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
