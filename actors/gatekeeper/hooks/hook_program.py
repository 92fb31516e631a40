"""The program behind every hook that an agent waits for: `hook AGENT EVENT`, with the payload on standard input.

The gatekeeper copies this file into its folder, so the two always speak the same protocol, through an upgrade too.
It runs before each command, and so imports only a few standard modules while the gatekeeper answers.

It sends one line with the size of the request, then the request: fields joined by NUL, the payload last. Each line
that comes back is `say OUTPUT`, which ends the hook, or `hold DEADLINE OUTPUT`: wait, and print that at the deadline.
`queue` also means wait, but only as long as this gatekeeper lives.
"""

# ruff: noqa: PTH123 (importing pathlib would cost a hook 3 ms)

import os
import signal
import socket
import sys
import time

VARIABLES = (b"TALKAK_PANE_ID", b"TALKAK_PROJECT_ID", b"HOME", b"TMPDIR")
# How long the gatekeeper has for its first line, before the hook decides alone; by the kind of event.
PATIENCE = {"before_tool": 0.25, "permission": 2.0, "turn_end": 2.0, "session_start": 1.2}
KINDS: dict[tuple[str, str], str] = {}  # by agent and event; filled in by `install`
# For each agent and event that guards a command, should its check fail: the line that has the agent ask its user, if
# it can, and the refusal to print if the gatekeeper has not answered in time.
UNCHECKED: dict[tuple[str, str], tuple[bytes, bytes]] = {}  # filled in by `install`
UNCHECKED_SECONDS = 86400
OFFLINE = "talkak.actors.gatekeeper.offline"
RETRY_SECONDS = 0.5
ENDINGS = (signal.SIGTERM, signal.SIGHUP)
PARENT = os.getppid()  # the agent; if it is killed, nobody ends its hooks
DRAWING_SECONDS = 15  # until then, a dialog that is not open may be yet to come


class GateConnection:
    def __init__(self, address: str, request: bytes) -> None:
        self._address, self._request = address, request
        self._socket: socket.socket | None = None
        self._received = b""

    @property
    def connected(self) -> bool:
        return self._socket is not None

    def read(self, seconds: float) -> bytes:
        """The next line; empty if the gatekeeper is away or silent."""
        sent = self.connected
        try:
            self._socket = self._socket or socket.socket(socket.AF_UNIX)
            self._socket.settimeout(seconds)
            if not sent:
                self._socket.connect(self._address)
                self._socket.sendall(b"%d\n%s" % (len(self._request), self._request))
                sent = True
            while b"\n" not in self._received:
                if not (more := self._socket.recv(65536)):
                    raise ConnectionResetError
                self._received += more
        except OSError as error:
            if not (sent and isinstance(error, TimeoutError)):
                self._socket, self._received = None, b""
            return b""
        line, _, self._received = self._received.partition(b"\n")
        return line


def alone(request: bytes, connected: bool, folders: list[str]) -> bytes:
    """Decide with Talkak's own code, in this process. If that is uninstalled, there is nothing to say."""
    import gc

    gc.disable()
    sys.path += folders[2:]
    try:
        import talkak  # noqa: F401
    except ImportError:
        # An upgrade may have moved the package.
        import site

        site.main()
    try:
        from talkak.actors.gatekeeper.offline import answer
    except ModuleNotFoundError as error:
        if f"{OFFLINE}.".startswith(f"{error.name}."):
            return b"say "
        raise
    return answer(request, connected, store=folders[0], config=folders[1])


def alone_in_child(request: bytes, connected: bool, folders: list[str]) -> bytes:
    """Returns nothing if the check fails. Without a child, a crash in the parser would end the hook, which is a yes."""
    try:
        ours, theirs = os.pipe()
        child = os.fork()
    except OSError:
        return b""
    if not child:
        try:
            with open(theirs, "wb") as reply:
                reply.write(alone(request, connected, folders))
        finally:
            os._exit(0)
    open(theirs, "wb").close()
    with open(ours, "rb") as said:
        return said.read()


def wait(line: GateConnection, deadline: float, agent: str) -> bytes:
    drawn = time.time() + DRAWING_SECONDS
    while (left := deadline - time.time()) > 0 and os.getppid() == PARENT:
        reply = line.read(min(left, RETRY_SECONDS))
        if reply.startswith(b"say"):
            return reply
        if not line.connected:
            offline = sys.modules.get(OFFLINE)
            if offline and time.time() > drawn and offline.answered_in_pane(agent):
                break
            time.sleep(RETRY_SECONDS)
    return b""


def main(agent: str, event: str, address: str, *folders: str) -> None:
    if (agent, event) in UNCHECKED:
        # An agent takes a hook that was ended for a yes, so these signals wait until the hook has a refusal to print.
        signal.pthread_sigmask(signal.SIG_BLOCK, ENDINGS)
    mode = os.environb.get(b"TALKAK_LAUNCH", b"interactive").decode().rpartition(" ")[2]
    added = os.environb.get(b"TALKAK_ADDED_FOLDERS", b"").decode(errors="replace")
    head = [os.urandom(4).hex(), repr(time.time()), f"{agent} {mode} {added}", event]
    fields = [*map(str.encode, head), *(os.environb.get(name, b"") for name in VARIABLES), sys.stdin.buffer.read()]
    request = b"\0".join(fields)
    line = GateConnection(address, request)
    reply = line.read(PATIENCE[KINDS.get((agent, event), "before_tool")])
    while reply == b"queue":
        if os.getppid() != PARENT:
            return
        reply = line.read(RETRY_SECONDS) or (b"queue" if line.connected else b"")
    decide = alone_in_child if (agent, event) in UNCHECKED else alone
    reply = reply or decide(request, line.connected, list(folders))
    if not reply:
        question, refusal = UNCHECKED[agent, event]
        asks = question and mode == "interactive"
        reply = question if asks else b"hold %r %s" % (time.time() + UNCHECKED_SECONDS, refusal)
    if reply.startswith(b"hold"):
        _, deadline, output = reply.split(b" ", 2)
        for number in ENDINGS:
            signal.signal(number, signal.default_int_handler)
        try:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDINGS)
            reply = wait(line, float(deadline), agent) or b"say " + output
        except KeyboardInterrupt:
            reply = b"say " + output
    sys.stdout.buffer.write(reply.removeprefix(b"say "))


if __name__ == "__main__":
    main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(0)  # tearing the interpreter down would keep the agent waiting
