"""Writes one of a project's commands to config.toml, and keeps the user's comments and order."""

import os
import stat
import tomllib
import unicodedata

from talkak.actors.runtime.files import write_atomically
from talkak.proto import config
from talkak.proto.errors import Invalid, StorageFailed
from talkak.proto.host.paths import Home
from talkak.proto.messages.workspace import Project, Workspace


def save_command(home: Home, workspace: Workspace, project: Project, table: str, name: str, command: str) -> None:
    from talkak.proto.config_editing import with_value  # the actor seldom needs tomlkit

    config.check(home)  # a file that the user is in the middle of mending is left alone
    path = home.config_file.resolve()  # a link stays a link
    if not path.exists():
        path.touch(mode=0o600)
    if not os.access(path, os.W_OK):
        raise StorageFailed(f"{path} is read-only. Make it writable.")
    text = path.read_bytes().decode("utf-8-sig")
    named = {unicodedata.normalize("NFC", key): key for key in tomllib.loads(text).get("projects", {})}
    # A table under the id outweighs one under the name, and two projects may share a name.
    by_id = project.id in named or sum(other.name == project.name for other in workspace.projects) > 1
    key = project.id if by_id else named.get(project.name, project.name)
    if (edited := with_value(text, ("projects", key, table, name), command)) is None:
        raise Invalid(f"Talkak cannot edit {path} safely. Set `{name}` under [projects.{key}.{table}] yourself.")
    write_atomically(path, edited.encode(), stat.S_IMODE(path.stat().st_mode))
