"""Passes this login's display, ssh agent and proxy on to the panes that a command is about to open."""

from talkak.proto.client import Client
from talkak.proto.messages.login import LoginSet


def share_login(client: Client) -> None:
    if (request := LoginSet.of_this_process()) and client.home.socket(request.served_by).exists():
        client.call(request)
