"""Leaves out what Talkak's own processes would load and never use. Call it first; a user's script need not."""

import sys
from types import ModuleType


def without_pydantic_plugins() -> None:
    # WORKAROUND: pydantic imports importlib.metadata to look for plugins even when told not to: 2 MB and 20 ms.
    loader = ModuleType("pydantic.plugin._loader")
    loader.get_plugins = tuple  # type: ignore[attr-defined]
    sys.modules.setdefault(loader.__name__, loader)


def without_tls() -> None:
    """asyncio loads OpenSSL if it can. Actors make no network call."""
    sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]
