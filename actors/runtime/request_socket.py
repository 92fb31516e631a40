"""The socket on which an actor takes requests. It also tells which process sent each one."""

import contextlib
import sys

import zmq

from talkak.proto.bus.socket import Frames, LoopSocket


class RequestSocket(LoopSocket):
    sender_pid: int | None = None  # who sent the latest request; None if the system does not tell

    def receive(self) -> Frames:
        frames = self.socket.recv_multipart(zmq.NOBLOCK, copy=False)
        self.sender_pid = None
        if sys.platform == "linux":
            # The address ends in `:uid:gid:pid`. The pid is 0 for a process outside the actor's pid namespace.
            with contextlib.suppress(zmq.ZMQError):  # libzmq leaves the property out if the kernel told it nothing
                self.sender_pid = int(str(frames[-1].get("Peer-Address")).rpartition(":")[2]) or None
        return [frame.bytes for frame in frames]
