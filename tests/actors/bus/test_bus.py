import json
import os
import signal
import subprocess

import zmq

from talkak.proto import catalog
from talkak.proto.bus.socket import new_socket
from talkak.proto.bus.wire import MAX_MESSAGE_BYTES
from talkak.proto.messages.actor import ACTORS, Ping
from talkak.proto.messages.workspace import ProjectRename, WorkspaceChanged, WorkspaceGet
from tests.support.waiting import eventually


def ask(talkak, actor, *frames):
    with new_socket(zmq.REQ, rcvtimeo=60_000) as socket:
        socket.connect(talkak.home.address(actor))
        socket.send_multipart(frames)
        status, body = socket.recv_multipart()
    return status, json.loads(body)


def test_malformed_requests_get_an_error_and_no_actor_dies(talkak):
    before = {actor: talkak.call(Ping(), to=actor).pid for actor in ACTORS}
    for frames, cause in [
        ([b"project.add"], "two frames"),
        ([b"\xff", b"{}"], "serves no request"),
        ([b"project.add", b"\xff{"], "Invalid JSON"),
        ([b"project.add", b'{"foldr": "/"}'], "foldr"),
        ([b"project.add", b'{"folder": "/a\\u0000"}'], "not an absolute path"),
        ([b"project.add", b'{"folder": ' + b"[" * 100_000], "recursion limit"),
        ([b"project.add", b" " * (MAX_MESSAGE_BYTES + 1)], "the limit is"),
    ]:
        status, body = ask(talkak, "workspace", *frames)
        assert status == b"error" and cause in body["message"]
    for route, kind in catalog.requests().items():
        status, body = ask(talkak, kind.served_by or "bus", route.encode(), b"[]")
        assert (route, status, body["code"]) == (route, b"error", "invalid")
    assert {actor: talkak.call(Ping(), to=actor).pid for actor in ACTORS} == before


def test_listen_prints_events_as_json_lines(talkak):
    project = talkak.project()
    command = [talkak.command, "bus", "listen", "workspace."]
    with subprocess.Popen(command, env=talkak.env, stdout=subprocess.PIPE) as listener:
        os.set_blocking(listener.stdout.fileno(), False)
        names = (f"name{number}" for number in range(10**6))
        line = eventually(
            lambda: talkak.call(ProjectRename(project=project.id, name=next(names))) and listener.stdout.readline()
        )
        listener.terminate()
    event = json.loads(line)
    assert (event["topic"], event["sender"]) == ("workspace.changed", "workspace")
    assert "workspace.changed" in talkak.json("bus", "schema")["topics"]


def test_a_change_missed_while_the_bus_was_away_asks_for_a_snapshot(instance):
    events = instance.up("bus").client.events(WorkspaceChanged, 60)
    assert next(events) is None
    bus = instance.call(Ping(), to="bus").pid
    os.kill(bus, signal.SIGSTOP)
    instance.project()
    os.kill(bus, signal.SIGKILL)
    assert next(events) is None
    assert len(instance.call(WorkspaceGet()).projects) == 1
    events.close()


def test_a_subscriber_that_never_reads_holds_up_no_one(instance):
    events = instance.up("bus").client.events(WorkspaceChanged, 60)
    with new_socket(zmq.SUB, rcvhwm=1) as idle, new_socket(zmq.XPUB, sndhwm=0) as flood:
        idle.connect(instance.home.events_address)
        idle.subscribe(b"")
        flood.connect(instance.home.publish_address)
        flood.recv()
        assert next(events) is None
        for _ in range(30_000):
            flood.send_multipart([b"noise", b"{}" * 200])
        project = instance.project()
        assert next(events).workspace.projects == [project]
    events.close()
