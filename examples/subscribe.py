"""Print each pane's state as it changes. Needs only pyzmq."""

import json
import subprocess

import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.connect(subprocess.check_output(["talkak", "bus", "address"], text=True).strip())
socket.subscribe("pane.state")
while True:
    event = json.loads(socket.recv_multipart()[1])
    print(event["pane"], event["state"], flush=True)
