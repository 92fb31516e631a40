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
    if (edited := with_command(text, key, table, name, command)) is None:
        raise Invalid(f"Talkak cannot edit {path} safely. Set `{name}` under [projects.{key}.{table}] yourself.")
    write_atomically(path, edited.encode(), stat.S_IMODE(path.stat().st_mode))


def with_command(text: str, project: str, section: str, key: str, command: str) -> str | None:
    """None if the result would differ from `text` in anything else."""
    import tomlkit  # the actor seldom needs it

    wanted = tomllib.loads(text)
    wanted.setdefault("projects", {}).setdefault(project, {}).setdefault(section, {})[key] = command
    added = tomlkit.dumps({"projects": {project: {section: {key: command}}}})
    newline = "\r\n" if "\r\n" in text else "\n"
    appended = (text.rstrip("\r\n") + 2 * newline if text.strip() else "") + added.replace("\n", newline)
    if _reads_as(appended, wanted):
        return appended
    document = table = tomlkit.parse(text)
    for name in ("projects", project, section):
        table = table.setdefault(name, tomlkit.inline_table())
    table[key] = command
    return document.as_string() if _reads_as(document.as_string(), wanted) else None


def _reads_as(text: str, wanted: object) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False
