"""The look of the window and the terminals, kept in config.toml."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from talkak.proto.messages.workspace import PaneNew
from talkak.ui.desktop import theme
from talkak.ui.desktop.desk import Desk


def install(desk: Desk) -> None:
    def open_sheet() -> None:
        from talkak.ui.desktop.features.settings.sheet import open_settings

        open_settings(desk)

    def flip_theme() -> None:
        from talkak.ui.desktop.features.settings.store import save

        save(desk.home, "window", "theme", "light" if theme.current().dark else "dark")

    def edit() -> None:
        """In a pane with the user's editor; with no project to put that in, in the desktop's."""
        desk.home.config_file.touch(mode=0o600)
        if desk.project:
            command = ["sh", "-c", 'exec ${VISUAL:-${EDITOR:-vi}} "$0"', str(desk.home.config_file)]
            desk.open_pane(PaneNew(project=desk.project.id, name="config.toml", command=command))
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(desk.home.config_file))

    desk.add_command("settings.open", "Settings…", open_sheet, "Mod+,", "Help", "gear-six", repeats=False)
    desk.add_command("settings.edit", "Edit config.toml", edit, (), "Help", "note-pencil")
    desk.add_command("view.theme", "Switch between dark and light", flip_theme, (), "View", "circle-half")
