"""Applies `[window]` of config.toml, now and whenever the file is saved."""

from PySide6.QtCore import QFileSystemWatcher, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from talkak.proto import config
from talkak.proto.errors import Invalid
from talkak.proto.host.paths import Home
from talkak.proto.settings.window import WindowSettings
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import stylesheet, theme

SETTLE_MILLISECONDS = 80  # an editor saves in several steps


def load_settings(home: Home) -> WindowSettings:
    try:
        return config.load(home, WindowSettings)
    except Invalid:  # `talkak up` says so in a moment, and a pane is where the user will mend it
        return WindowSettings()


def apply_look(settings: WindowSettings) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    desktop = "light" if app.styleHints().colorScheme() == Qt.ColorScheme.Light else "dark"
    name = desktop if settings.theme == "system" else settings.theme
    if (
        theme.use(theme.DARK if name == "dark" else theme.LIGHT, settings.font, settings.font_size)
        or not app.styleSheet()
    ):
        stylesheet.dress(app)


class Preferences(QObject):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(api)
        self._api = api
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._reload)
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._touched)
        self._watcher.directoryChanged.connect(self._touched)
        QApplication.styleHints().colorSchemeChanged.connect(self._touched)
        self._watch()

    def bind_keys(self, settings: WindowSettings) -> None:
        if faults := self._api.commands.bind(settings.keys):
            self._api.complain(f"config.toml, [window.keys]: {'; '.join(faults)}. See the shortcut sheet.")

    def _touched(self, _: object) -> None:
        self._settle.start()

    def _watch(self) -> None:
        """A file that is replaced drops out of the watch, and its folder tells of that."""
        home = self._api.home
        home.config.mkdir(parents=True, exist_ok=True)
        wanted = {str(path) for path in (home.config, home.config_file) if path.exists()}
        if missing := wanted - {*self._watcher.files(), *self._watcher.directories()}:
            self._watcher.addPaths(list(missing))

    def _reload(self) -> None:
        self._watch()
        try:
            config.check(self._api.home)
            settings = config.load(self._api.home, WindowSettings)
        except (Invalid, OSError) as error:
            self._api.complain(error)
            return
        apply_look(settings)
        self.bind_keys(settings)
        self._api.config_changed.emit()
