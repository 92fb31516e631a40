"""Changes one key of config.toml."""

from PySide6.QtCore import QSaveFile

from talkak.proto import config
from talkak.proto.config_editing import with_value
from talkak.proto.errors import Invalid, StorageFailed
from talkak.proto.host.paths import Home


def save(home: Home, keys: tuple[str, ...], value: object) -> None:
    config.check(home)  # a file that the user is in the middle of mending is left alone
    path = home.config_file
    path.touch(mode=0o600)
    if (text := with_value(path.read_bytes().decode("utf-8-sig"), keys, value)) is None:
        raise Invalid(f"Talkak cannot edit {path} safely. Set `{'.'.join(keys)}` there yourself.")
    file = QSaveFile(str(path))  # replaces the target of a link, not the link
    if not (file.open(QSaveFile.OpenModeFlag.WriteOnly) and file.write(text.encode()) and file.commit()):
        raise StorageFailed(f"{path} cannot be written: {file.errorString()}. Make it writable.")
