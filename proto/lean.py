"""Leaves out what Talkak's own processes would load and never use. Call it first; a user's script need not."""

import sys
from importlib.machinery import BuiltinImporter, PathFinder
from types import ModuleType


def without_pydantic_plugins() -> None:
    # WORKAROUND: pydantic imports importlib.metadata to look for plugins even when told not to: 2 MB and 20 ms.
    loader = ModuleType("pydantic.plugin._loader")
    loader.get_plugins = tuple  # type: ignore[attr-defined]
    sys.modules.setdefault(loader.__name__, loader)


def without_openssl() -> None:
    """Talkak makes no network call, and hashlib has algorithms of its own, unless this Python was built without."""
    _leave_out("ssl")
    if any(finder.find_spec(name) for finder in (BuiltinImporter, PathFinder) for name in ("_sha256", "_sha2")):
        _leave_out("_hashlib")


def without_archives() -> None:
    _leave_out("bz2", "lzma")


def _leave_out(*names: str) -> None:
    """The standard library loads these only if it can."""
    for name in names:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
