"""Changes one key of config.toml, and keeps the user's comments and order."""

import tomlkit
from PySide6.QtCore import QSaveFile

from talkak.proto import config
from talkak.proto.errors import StorageFailed
from talkak.proto.host.paths import Home


def save(home: Home, table: str, key: str, value: str | int) -> None:
    config.check(home)  # a file that the user is in the middle of mending is left alone
    path = home.config_file
    path.touch(mode=0o600)
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig"))
    document.setdefault(table, tomlkit.table())[key] = value
    file = QSaveFile(str(path))  # replaces the target of a link, not the link
    if not (
        file.open(QSaveFile.OpenModeFlag.WriteOnly) and file.write(document.as_string().encode()) and file.commit()
    ):
        raise StorageFailed(f"{path} cannot be written: {file.errorString()}. Make it writable.")
