"""The window."""

import os
import sys

import click

from talkak.proto import config
from talkak.proto.bus.requester import supervisor_running
from talkak.proto.errors import NotFound, Unavailable
from talkak.proto.host.agent_check import restart_as_users_own
from talkak.proto.host.paths import Home
from talkak.ui.cli.arguments import absolute


@click.command("open")
@click.argument("folder", type=click.Path(), required=False)
def open_window(folder: str | None) -> int:
    """Open the window, on the project that holds FOLDER or else on a new one. Starts Talkak if needed."""
    home, folder = Home.from_environment(), folder and absolute(folder)
    if folder and not os.path.isdir(folder):  # noqa: PTH112
        raise NotFound(f"There is no folder {folder}. Name one that exists.")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise Unavailable("There is no display to open the window on. Run `talkak up` to work without one.")
    if not supervisor_running(home):
        from talkak.proto.host.tmux import require_tmux

        require_tmux()
        config.check(home)
    restart_as_users_own()
    home.prepare()
    try:
        from talkak.ui.desktop import app
    except ImportError as error:
        raise Unavailable(f"Qt cannot be loaded: {error}. Install its system libraries with `scripts/start`.") from None
    return app.run(home, folder)
