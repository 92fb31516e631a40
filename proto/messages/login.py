"""The variables that belong to one login, and that go stale in a Talkak which outlives it."""

import os
from typing import Annotated, Self

from pydantic import Field, StringConstraints

from talkak.proto.message import Done, Request

_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
LOGIN_VARIABLES = (
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_SESSION_TYPE", "KRB5CCNAME"),
    *("SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS", "SSH_CONNECTION", *_PROXIES, *map(str.upper, _PROXIES)),
)


class LoginSet(Request[Done], route="launch.login", actor="claude_wrapper"):
    """Panes that open from now on get these values of the display's, ssh's and the proxy's variables."""

    variables: dict[str, Annotated[str, StringConstraints(pattern=r"^[^\x00]*$", max_length=10_000)]] = Field(
        description="One of those that is left out is unset. Any other is ignored."
    )

    @classmethod
    def of_this_process(cls) -> Self | None:
        """None in a pane, whose own values may be from an earlier login."""
        own = {name: os.environ[name] for name in LOGIN_VARIABLES if name in os.environ}
        return None if "TALKAK_PANE_ID" in os.environ else cls(variables=own)
