"""The byte socket between a view of a pane and pty_bridge: one Unix stream connection for each view.

The view sends frames: a kind, a length, and that many bytes. It gets back the bare output of a terminal, which starts
with a full reset whenever the pane is attached anew. A view that stops reading holds up nobody else.
"""

import struct
from enum import IntEnum
from pathlib import Path

from talkak.proto.errors import Invalid
from talkak.proto.host.paths import Home

MAX_PASTE_BYTES = 8 * 2**20
MAX_COLUMNS, MAX_ROWS = 1000, 500
HEADER = struct.Struct(">BI")
SIZE = struct.Struct(">HH")


class Frame(IntEnum):
    ATTACH = 1  # columns, rows, and the pane's id; comes first
    RESIZE = 2  # columns, rows
    INPUT = 3  # as a terminal would send it
    PASTE = 4  # UTF-8 text
    REPORT = 5  # input that is not the user's: the answer to a query, or a change of focus


def stream_socket(home: Home) -> Path:
    return home.socket("terminal")


def frame(kind: Frame, body: bytes) -> bytes:
    return HEADER.pack(kind, len(body)) + body


def check_paste(size: int) -> None:
    if size > MAX_PASTE_BYTES:
        raise Invalid(f"The text has {size:,} bytes; a paste may have {MAX_PASTE_BYTES:,}. Put it in a file instead.")
