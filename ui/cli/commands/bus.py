"""The bus, for users' own tools."""

import json

import click
import zmq

from talkak.proto import catalog
from talkak.proto.bus.socket import new_socket
from talkak.proto.errors import Invalid, NotFound
from talkak.proto.host.paths import Home
from talkak.proto.messages.actor import ACTORS, Hello
from talkak.ui.cli.output import json_option, print_json


@click.command()
@click.argument("name", metavar="[ACTOR|ROUTE]", required=False)
@json_option
def address(name: str | None, as_json: bool) -> None:
    """Print the ZeroMQ address to subscribe to, or the one that takes requests for ACTOR or for ROUTE."""
    home = Home.from_environment()
    found = home.address(_actor_for(name)) if name else home.events_address
    print_json({"address": found}) if as_json else click.echo(found)


def _actor_for(name: str) -> str:
    if name in ACTORS:
        return name
    if (request := catalog.requests().get(name)) is None:
        raise NotFound(
            f"There is no actor or route {name!r}. Choose from {', '.join(ACTORS)}, or see `talkak bus schema`."
        )
    if not request.served_by:
        raise Invalid(f"Every actor serves {name}. Name one of {', '.join(ACTORS)}.")
    return request.served_by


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
