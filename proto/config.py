"""Reads and validates `config.toml`. Every error names the key and its line."""

import importlib
import pkgutil
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, TypeVar

from pydantic import ConfigDict, ValidationError

from talkak.proto import settings
from talkak.proto.errors import Invalid
from talkak.proto.host.paths import Home
from talkak.proto.message import Model

MAX_CONFIG_BYTES = 2**20


class Section(Model):
    """One table. Give each field a default and a description: the reference is made from them."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    per_project: ClassVar[bool] = False

    @classmethod
    def table(cls) -> str:
        return cls.__module__.rpartition(".")[2]


SectionT = TypeVar("SectionT", bound=Section)


def load(home: Home, section: type[SectionT], project: Sequence[str] = ()) -> SectionT:
    """The section as it is on disk now. `project` holds the name and the id of the project to load it for."""
    file = _File.read(home)
    paths: list[tuple[str, ...]] = [(section.table(),), *(("projects", name, section.table()) for name in project)]
    merged: dict[str, Any] = {}
    for path in paths:
        merged |= file.table(path)
        loaded = file.validate(section, merged, path)
    return loaded


def check(home: Home) -> None:
    """Raise `Invalid` for the first fault anywhere in the file."""
    file, known = _File.read(home), sections()
    scopes: list[tuple[str, ...]] = [(), *(("projects", name) for name in file.table(("projects",)))]
    for scope in scopes:
        allowed = {name: section for name, section in known.items() if section.per_project or not scope}
        for name in file.table(scope):
            if name in allowed:
                load(home, allowed[name], scope[1:])
            elif scope or name != "projects":
                raise file.fault((*scope, name), f"no such table here; choose from {', '.join(allowed)}")


def named_projects(home: Home) -> list[str]:
    return list(_File.read(home).table(("projects",)))


def sections() -> dict[str, type[Section]]:
    for found in pkgutil.iter_modules(settings.__path__):
        importlib.import_module(f"{settings.__name__}.{found.name}")
    declared = (kind for kind in Section.__subclasses__() if kind.__module__.startswith(settings.__name__))
    return dict(sorted({section.table(): section for section in declared}.items()))


class _File:
    def __init__(self, name: str, content: bytes) -> None:
        self._name = name
        if len(content) > MAX_CONFIG_BYTES:
            raise Invalid(f"{name} is larger than the limit of {MAX_CONFIG_BYTES:,} bytes. Shorten it.")
        try:
            self._text = content.decode("utf-8-sig")
            self._tables = tomllib.loads(self._text)
        except UnicodeDecodeError:
            raise Invalid(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise Invalid(f"{name} is not valid TOML: {error}. Correct it.") from None
        if isinstance(projects := self._tables.get("projects"), dict):
            # As the projects' own names are. One that is pasted from a macOS folder comes decomposed.
            self._tables["projects"] = {unicodedata.normalize("NFC", name): own for name, own in projects.items()}

    @staticmethod
    def read(home: Home) -> "_File":
        try:
            return _parsed(str(home.config_file), home.config_file.read_bytes())
        except FileNotFoundError:
            return _parsed(str(home.config_file), b"")

    def table(self, path: Sequence[str]) -> dict[str, Any]:
        table = self._tables
        for depth, key in enumerate(path):
            table = table.get(key, {})
            if not isinstance(table, dict):
                raise self.fault(path[: depth + 1], "should be a table")
        return table

    def validate(self, section: type[SectionT], values: dict[str, Any], path: Sequence[str]) -> SectionT:
        try:
            return section.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            unknown = first["type"] == "extra_forbidden" and len(first["loc"]) == 1
            reason = f"no such key; choose from {', '.join(section.model_fields)}" if unknown else first["msg"]
            raise self.fault([*path, *(part for part in first["loc"] if isinstance(part, str))], reason) from None

    def fault(self, path: Sequence[str], reason: str) -> Invalid:
        # tomllib keeps no positions: find each part of the key after the part before it, outside comments.
        code, offset = re.sub(r"(?m)^[ \t]*#.*", "", self._text), 0
        for key in path:
            if found := re.compile(rf"""(?<![\w-]){re.escape(key)}["']?\s*[=.\]]""").search(code, offset):
                offset = found.start()
        line = code.count("\n", 0, offset) + 1
        return Invalid(f"{self._name}, line {line}: {'.'.join(path)}: {reason}.")


_parsed = lru_cache(maxsize=1)(_File)
