"""In: every actor's events. Out: the same, at the public address. Keeps nothing; subscribers resync after a crash."""

import threading

import zmq

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.hang_watchdog import HangWatchdog
from talkak.proto.bus.socket import new_socket
from talkak.proto.bus.wire import MAX_MESSAGE_BYTES
from talkak.proto.messages.actor import ACTORS

QUEUED_PER_SUBSCRIBER = 10_000


def start(actor: Actor) -> None:
    inbound = new_socket(zmq.XSUB, maxmsgsize=MAX_MESSAGE_BYTES)
    inbound.bind(actor.home.publish_address)
    # Actors send everything here, so a new subscription takes effect in this process alone.
    inbound.send(b"\x01")
    outbound = new_socket(zmq.XPUB, xpub_verbose=1, sndhwm=QUEUED_PER_SUBSCRIBER, maxmsgsize=1024)
    outbound.bind(actor.home.events_address)
    threading.Thread(target=zmq.proxy, args=(inbound, outbound), daemon=True).start()
    HangWatchdog(actor, [name for name in ACTORS if name != actor.name])
