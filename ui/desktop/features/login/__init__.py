"""Passes the window's display, ssh agent and proxy on to new panes, whenever the user comes to the window."""

from PySide6.QtGui import QGuiApplication

from talkak.proto.messages.login import LoginSet
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.connection import ignore


def install(api: FeatureApi) -> None:
    live, app = api.bus.live(api, LoginSet.of_this_process, ignore), QGuiApplication.instance()
    assert isinstance(app, QGuiApplication)
    app.focusWindowChanged.connect(live.changed)
    api.model.workspace_changed.connect(live.changed)  # a script that opened a pane has passed on its own
