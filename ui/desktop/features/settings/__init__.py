"""The settings that people change most, kept in config.toml."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from talkak.proto.messages.workspace import PaneNew
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.settings.page import SettingsPage

        return SettingsPage(api)

    def flip_theme() -> None:
        from talkak.ui.desktop.features.settings.store import save

        save(api.home, ("window", "theme"), "light" if theme.current().dark else "dark")

    def edit() -> None:
        """In a pane with the user's editor; with no project to put that in, in the desktop's."""
        api.home.config_file.touch(mode=0o600)
        if api.place.project:
            command = ["sh", "-c", 'exec ${VISUAL:-${EDITOR:-vi}} "$0"', str(api.home.config_file)]
            api.navigator.open_pane(PaneNew(project=api.place.project.id, name="config.toml", command=command))
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(api.home.config_file))

    api.add_page("settings", "Settings", page, "gear-six", "Mod+,", order=100)
    api.add_command("settings.edit", "Edit config.toml", edit, (), "Help", "note-pencil")
    api.add_command("view.theme", "Switch between dark and light", flip_theme, (), "View", "circle-half")
