"""A small store: one model as a JSON file, with a twin that stands in when the file is damaged."""

import contextlib
import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Generic

from talkak.actors.runtime.files import refuse_newer, write_atomically
from talkak.proto.bus.wire import ModelT
from talkak.proto.host.stores import set_aside

_DAMAGE = (ValueError, KeyError, TypeError, RecursionError)
log = logging.getLogger(__name__)


class Document(Generic[ModelT]):
    def __init__(
        self, path: Path, kind: type[ModelT], version: int, migrations: Mapping[int, Callable[[ModelT], ModelT]] = {}
    ) -> None:
        """Each migration takes content of the format that is its key to the next one."""
        self._migrations = migrations
        self._copies = (path, path.with_name(f"{path.name}.twin"))
        self._kind, self._version = kind, version

    def load(self) -> ModelT | None:
        """None if there is no sound copy."""
        for path in self._copies:
            try:
                content = self._read(path)
            except FileNotFoundError:
                continue
            except _DAMAGE:
                log.error("%s was damaged, and is kept as %s", path, set_aside(path))
                continue
            if not all(copy.exists() for copy in self._copies):
                self.save(content)
            return content
        return None

    def peek(self) -> ModelT | None:
        """As `load`, for a reader that does not own the store: nothing is healed."""
        for path in self._copies:
            with contextlib.suppress(FileNotFoundError, *_DAMAGE):
                return self._read(path)
        return None

    def save(self, content: ModelT) -> None:
        text = json.dumps({"format": self._version, "content": content.model_dump(mode="json")}, indent=1)
        # The twin first: if the second write fails, the caller is told so and the old content stands.
        for path in reversed(self._copies):
            write_atomically(path, text.encode())

    def _read(self, path: Path) -> ModelT:
        stored = json.loads(path.read_bytes())
        refuse_newer(path, stored["format"], self._version)
        content = self._kind.model_validate(stored["content"])
        for version, migrate in sorted(self._migrations.items()):
            content = migrate(content) if version >= stored["format"] else content
        return content
