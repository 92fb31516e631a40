"""pyghostty's declarations and library, loaded without parsing C at each start.

`import pyghostty` spends 0.2 s in a C parser. cffi can save the result as Python, which is kept beside the bytecode.
"""

import contextlib
import importlib.util
import io
import os
import runpy
import zlib
from pathlib import Path
from typing import Any

import _cffi_backend  # type: ignore[import-untyped]

# cffi cannot pass a union by value. These structs have the layout of the two that we need.
_TWINS = """
typedef struct { GhosttyPointTag tag; struct { uint16_t x; uint32_t y; uint64_t rest; } value; } Point;
typedef struct { GhosttyTerminalScrollViewportTag tag; size_t row; uint64_t rest; } Viewport;
"""


def _load() -> tuple[Any, Any]:
    spec = importlib.util.find_spec("pyghostty")
    assert spec and spec.origin
    package = Path(spec.origin).with_name("_cdef.py")
    key = zlib.crc32(package.read_bytes() + (_TWINS + _cffi_backend.__version__).encode())
    saved = Path(__file__).with_name("__pycache__") / f"ghostty-{key:08x}.cffi"
    try:
        source = saved.read_text()
    except OSError:
        source = _compile(runpy.run_path(str(package))["CDEF"] + _TWINS)
        with contextlib.suppress(OSError):
            saved.parent.mkdir(exist_ok=True)
            draft = saved.with_suffix(f".{os.getpid()}")
            draft.write_text(source)
            draft.replace(saved)
    module: dict[str, Any] = {}
    exec(source, module)
    return module["ffi"], module["ffi"].dlopen(str(next(package.with_name("_lib").glob("libghostty-vt.*"))))


def _compile(declarations: str) -> str:
    from cffi import FFI, recompiler

    parsed, source = FFI(), io.StringIO()
    parsed.cdef(declarations)
    recompiler.make_py_source(parsed, "ghostty", source)
    return source.getvalue()


ffi, lib = _load()
grid_ref = ffi.cast("GhosttyResult(*)(GhosttyTerminal, Point, GhosttyGridRef*)", lib.ghostty_terminal_grid_ref)
scroll_viewport = ffi.cast("void(*)(GhosttyTerminal, Viewport)", lib.ghostty_terminal_scroll_viewport)


def check(result: int) -> None:
    if result:
        raise RuntimeError(f"libghostty-vt failed with code {result}")


def sized(name: str, **fields: object) -> Any:
    """A struct of the kind that starts with its own size."""
    return ffi.new(f"{name}*", {"size": ffi.sizeof(name), **fields})


def handle(kind: str, name: str, *arguments: object) -> Any:
    """A new object, which is freed with its last reference."""
    made = ffi.new(f"{kind}*")
    check(getattr(lib, f"ghostty_{name}_new")(ffi.NULL, made, *arguments))
    return ffi.gc(made[0], getattr(lib, f"ghostty_{name}_free"))


def string(text: Any) -> bytes:
    return bytes(ffi.buffer(text.ptr, text.len)) if text.len else b""
