import subprocess
import sys

from talkak.proto.client import Client
from talkak.proto.messages.actor import Ping

FAILING = """
import asyncio, logging
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import NotFound
from talkak.proto.host.paths import Home

async def read_notes():
    raise NotFound("There are none.")

async def main():
    actor = Actor("notes", Home.from_environment())
    actor.run(read_notes)
    actor.run(read_notes, "reading the notes")
    await asyncio.sleep(0)

logging.basicConfig(format="%(message)s")
asyncio.run(main())
"""


def test_a_failure_in_the_background_is_logged_with_what_was_being_done(instance):
    done = subprocess.run([sys.executable, "-c", FAILING], env=instance.env, capture_output=True, text=True, check=True)
    assert done.stderr == "read_notes failed: There are none.\nreading the notes failed: There are none.\n"


def test_a_client_can_be_closed_twice(talkak):
    with Client(talkak.home) as client:
        assert client.call(Ping(), to="bus").pid
        client.close()
