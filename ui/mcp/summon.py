"""Starts the host unless one runs. Its socket listens when this ends, so a relay need not wait for it to load."""

import fcntl
import socket
import subprocess
import sys

from talkak.proto.host.environment import child_environment
from talkak.proto.host.paths import Home

MAX_LOG_BYTES = 2**21


def summon(home: Home) -> None:
    home.prepare()
    address, log = home.socket("mcp"), home.log("mcp")
    with (home.runtime / "mcp.turn").open("a") as turn, socket.socket(socket.AF_UNIX) as probe:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if probe.connect_ex(str(address)) == 0:
            return
        address.unlink(missing_ok=True)
        mode = "wb" if log.exists() and log.stat().st_size > MAX_LOG_BYTES else "ab"
        with socket.socket(socket.AF_UNIX) as listener, log.open(mode) as output:
            listener.bind(str(address))
            listener.listen(128)
            subprocess.Popen(
                [sys.executable, "-P", "-m", "talkak.ui.mcp.host"],
                cwd=home.logs,
                env=child_environment({"TALKAK_HOME": str(home.root)} if home.root else {}),
                stdin=listener.fileno(),
                stdout=output,
                stderr=output,
                start_new_session=True,
            )


if __name__ == "__main__":
    summon(Home.from_environment())
