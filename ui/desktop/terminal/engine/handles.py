"""Objects of libghostty-vt whose memory is freed with their last Python reference."""

from functools import partial
from typing import Any

from talkak.ui.desktop.terminal.engine.binding import check, ffi, lib


def new_handle(kind: str, name: str, *arguments: object) -> Any:
    made = ffi.new(f"{kind}*")
    check(getattr(lib, f"ghostty_{name}_new")(ffi.NULL, made, *arguments))
    return ffi.gc(made[0], partial(_free, lib, getattr(lib, f"ghostty_{name}_free")))


def _free(_library: object, free: Any, pointer: Any) -> None:
    """Holding the library keeps it loaded. Python's exit could otherwise unload it before the last object is freed."""
    free(pointer)
