"""Leaves out what Talkak's own processes would load and never use. Call it first; a user's script need not."""

import sys
from types import ModuleType


def without_pydantic_plugins() -> None:
    # WORKAROUND: pydantic imports importlib.metadata to look for plugins even when told not to: 2 MB and 20 ms.
    loader = ModuleType("pydantic.plugin._loader")
    loader.get_plugins = tuple  # type: ignore[attr-defined]
    sys.modules.setdefault(loader.__name__, loader)


def without_optional_libraries() -> None:
    """The standard library loads these if it can. Actors make no network call, and open no such archive."""
    for name in ("ssl", "bz2", "lzma"):
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
