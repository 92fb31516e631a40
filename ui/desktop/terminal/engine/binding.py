"""libghostty-vt through pyghostty, with the few helpers that each use of it needs."""

from typing import Any

from pyghostty import ffi as ffi
from pyghostty import lib as lib

# cffi cannot pass a union by value. These structs have the layout of the two unions that Talkak passes.
ffi.cdef("""
typedef struct { GhosttyPointTag tag; struct { uint16_t x; uint32_t y; uint64_t rest; } value; } Point;
typedef struct { GhosttyTerminalScrollViewportTag tag; size_t row; uint64_t rest; } Viewport;
""")
grid_ref = ffi.cast("GhosttyResult(*)(GhosttyTerminal, Point, GhosttyGridRef*)", lib.ghostty_terminal_grid_ref)
scroll_viewport = ffi.cast("void(*)(GhosttyTerminal, Viewport)", lib.ghostty_terminal_scroll_viewport)


def check(result: int) -> None:
    if result:
        raise RuntimeError(f"libghostty-vt failed with code {result}")


def sized(name: str, **fields: object) -> Any:
    """A struct of the kind that starts with its own size."""
    return ffi.new(f"{name}*", {"size": ffi.sizeof(name), **fields})


def string(text: Any) -> bytes:
    return bytes(ffi.buffer(text.ptr, text.len)) if text.len else b""
