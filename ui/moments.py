"""Points in time as people read them, in the local time zone."""

import time


def minute(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
