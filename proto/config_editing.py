"""Changes one value in the text of config.toml, and keeps the user's comments and order."""

import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit


def with_value(text: str, keys: Sequence[str], value: object) -> str | None:
    """None if the result would differ from `text` in anything else."""
    wanted, alone = tomllib.loads(text), dict[str, Any]()
    for root in (wanted, alone):
        _table(root, keys[:-1], dict)[keys[-1]] = value
    newline = "\r\n" if "\r\n" in text else "\n"
    appended = (text.rstrip("\r\n") + 2 * newline if text.strip() else "") + tomlkit.dumps(alone).replace("\n", newline)
    if _reads_as(appended, wanted):
        return appended
    document = tomlkit.parse(text)
    _table(document, keys[:-1], tomlkit.inline_table)[keys[-1]] = value
    return document.as_string() if _reads_as(document.as_string(), wanted) else None


def _table(root: Any, keys: Sequence[str], new: Any) -> Any:
    for key in keys:
        root = root.setdefault(key, new())
    return root


def _reads_as(text: str, wanted: object) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False
