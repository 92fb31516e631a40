"""The settings that a start of Codex has, from its files and its flags."""

import contextlib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from talkak.actors.agents.launching import Word

Table = dict[str, Any]


def read_settings(env: Mapping[str, str], words: list[Word], cwd: Path) -> Table:
    """A file that cannot be read counts as empty, and is left for Codex to report."""
    home = cwd / (env.get("CODEX_HOME") or Path(env.get("HOME", "/"), ".codex"))
    profiles = [value for word in words if word.flag in ("-p", "--profile") for value in word.values]
    files = [Path("/etc/codex/config.toml")]
    if all(word.flag != "--ignore-user-config" for word in words):
        files += [home / "config.toml", *(home / f"{name}.config.toml" for name in profiles)]
    folders = [cwd, *cwd.parents]
    top = next((place for place, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    files += [folder / ".codex/config.toml" for folder in folders[top::-1] if folder != Path(env.get("HOME", "/"))]
    settings: Table = {}
    for file in files:
        with contextlib.suppress(OSError, ValueError):
            settings = _merged(settings, tomllib.loads(file.read_text(encoding="utf-8-sig")))
    for text in (value for word in words if word.flag in ("-c", "--config") for value in word.values):
        settings = _merged(settings, _override(text))
    return settings


def _override(text: str) -> Table:
    """A value that is not TOML is a string."""
    key, _, written = text.partition("=")
    value: Any
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except ValueError:
        value = written.strip()
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return dict(value)


def _merged(lower: Table, upper: Table) -> Table:
    tables = {key for key, value in upper.items() if isinstance(value, dict) and isinstance(lower.get(key), dict)}
    return lower | upper | {key: _merged(lower[key], upper[key]) for key in tables}
