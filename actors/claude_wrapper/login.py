"""Gives new panes the latest login's variables, and all panes its ssh agent."""

import contextlib
import os
from pathlib import Path

from talkak.proto.host.paths import Home
from talkak.proto.message import Done
from talkak.proto.messages.launch import Launch
from talkak.proto.messages.login import LOGIN_VARIABLES, LoginSet

_AGENT = "SSH_AUTH_SOCK"


class LatestLogin:
    def __init__(self, home: Home) -> None:
        self._link = home.ssh_agent
        self._variables = {name: os.environ[name] for name in LOGIN_VARIABLES if name in os.environ}
        if not self._link.exists():  # after a restart of this actor alone, the link is newer than its environment
            self._point_link()

    def set(self, request: LoginSet) -> Done:
        self._variables = {name: value for name, value in request.variables.items() if name in LOGIN_VARIABLES}
        self._point_link()
        return Done()

    def apply(self, launch: Launch) -> Launch:
        """The actors that start the program have the first login's values, so those that are gone are unset."""
        variables = self._variables | ({_AGENT: str(self._link)} if self._link.exists() else {})
        gone = [word for name in LOGIN_VARIABLES if name in os.environ.keys() - variables for word in ("-u", name)]
        return Launch(argv=["/usr/bin/env", *gone, *launch.argv] if gone else launch.argv, env=launch.env | variables)

    def _point_link(self) -> None:
        socket, draft = self._variables.get(_AGENT, ""), self._link.with_name("ssh-agent.draft")
        with contextlib.suppress(OSError):
            if Path(socket).is_socket():
                draft.unlink(missing_ok=True)
                draft.symlink_to(socket if Path(socket) != self._link else self._link.readlink())
                draft.replace(self._link)
