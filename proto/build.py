"""Tells one installed copy of the code from another, so that `talkak up` can restart actors that are out of date."""

import os
import zlib
from pathlib import Path


def installed_build() -> str:
    package = Path(__file__).absolute().parent.parent
    stamp = 0
    for top in ("actors", "proto"):
        for folder, subfolders, names in os.walk(package / top):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(names):
                found = Path(folder, name).stat()
                stamp = zlib.crc32(os.fsencode(f"{folder}/{name} {found.st_size} {found.st_mtime_ns}"), stamp)
    return f"{stamp:08x}"
