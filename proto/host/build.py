"""Tells one installed copy of the code from another, so that `talkak up` can restart actors that are out of date."""

import os
import zlib
from pathlib import Path


def installed_build() -> str:
    package = Path(__file__).absolute().parents[2]
    stamp = zlib.crc32(os.fsencode(package))
    for top in ("actors", "proto"):
        for folder, subfolders, names in os.walk(package / top):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(names):
                # By content: installers give every file of every version the same time.
                stamp = zlib.crc32(Path(folder, name).read_bytes(), stamp)
    return f"{stamp:08x}"
