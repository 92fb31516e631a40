"""The bus, for users' own tools."""

import json

import click
import zmq

from talkak.proto import catalog
from talkak.proto.bus.socket import new_socket
from talkak.proto.errors import NotFound
from talkak.proto.host.paths import Home
from talkak.proto.messages.actor import ACTORS, Hello
from talkak.ui.cli.output import json_option, print_json


@click.command()
@click.argument("actor", required=False)
@json_option
def address(actor: str | None, as_json: bool) -> None:
    """Print the ZeroMQ address to subscribe to, or the one where ACTOR takes requests."""
    home = Home.from_environment()
    if actor and actor not in ACTORS:
        raise NotFound(f"There is no actor {actor!r}. Choose from {', '.join(ACTORS)}.")
    found = home.address(actor) if actor else home.events_address
    print_json({"address": found}) if as_json else click.echo(found)


@click.command()
@click.argument("prefix", default="")
@json_option
def listen(prefix: str, as_json: bool) -> None:
    """Print each event whose topic starts with PREFIX, as one line of JSON."""
    if prefix and not any(topic.startswith(prefix) for topic in catalog.topics()):
        raise NotFound(f"No topic starts with {prefix!r}. Choose from {', '.join(catalog.topics())}.")
    with new_socket(zmq.SUB) as socket:
        socket.connect(Home.from_environment().events_address)
        socket.subscribe(prefix)
        while True:
            topic, body = socket.recv_multipart()
            if prefix or topic.decode() != Hello.topic:
                click.echo(json.dumps({"topic": topic.decode(), **json.loads(body)}))


@click.command()
@json_option
def schema(as_json: bool) -> None:
    """Print the JSON Schema of every event, request and reply."""
    click.echo(json.dumps(catalog.schema(), indent=None if as_json else 2))
