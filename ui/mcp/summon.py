"""Has supervisord start the shared host, and waits until it listens. Exits with 1 if supervisord cannot."""

import sys
import time

from talkak.proto.errors import TalkakError
from talkak.proto.host.paths import Home
from talkak.proto.host.supervision import MCP_PROGRAM, Supervisor
from talkak.ui.mcp.relay import listens

START_SECONDS, POLL_SECONDS = 30, 0.03


def summon(home: Home) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        if listens(str(home.socket(MCP_PROGRAM))):
            return True
        try:
            # Asked each time, because supervisord ignores the request until it has seen the last host exit.
            Supervisor(home).start_program(MCP_PROGRAM)
        except TalkakError:
            return False  # Talkak is down, or its supervisord.conf has no such program
        time.sleep(POLL_SECONDS)
    return False


if __name__ == "__main__":
    sys.exit(0 if summon(Home.from_environment()) else 1)
