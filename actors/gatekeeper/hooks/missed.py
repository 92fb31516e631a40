"""Requests that hooks leave while the gatekeeper is down. They are not masked, so only the newest are kept."""

# ruff: noqa: PTH104, PTH108 (importing pathlib would cost a hook 3 ms)

import os

MISSED = "missed"  # the folder, in the gatekeeper's store
DROPPED = "dropped"  # an empty file in it, which tells that older requests gave way
MAX_REQUESTS, MAX_BYTES = 100, 8_000_000


def leave(request: bytes, store: str, name: str) -> None:
    folder = f"{store}/{MISSED}"
    try:
        _write(f"{folder}/{name}.draft", request)
        os.rename(f"{folder}/{name}.draft", f"{folder}/{name}")
        _drop_oldest(folder)
    except OSError:
        pass  # a full disk must not turn a wait into a yes


def _drop_oldest(folder: str) -> None:
    files = [(entry.stat(), entry.path) for entry in os.scandir(folder) if entry.name != DROPPED]
    count = size = 0
    for stat, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        if count < MAX_REQUESTS and size + stat.st_size <= MAX_BYTES:
            count, size = count + 1, size + stat.st_size
        else:
            os.unlink(path)
            _write(f"{folder}/{DROPPED}", b"")


def _write(path: str, content: bytes) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
