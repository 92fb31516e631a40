"""Takes changes out of one file's present version, and keeps whatever else has changed in it."""

import os
from collections.abc import Sequence

from talkak.actors.checkpoints.content.entries import id_of, is_regular, mode_of
from talkak.actors.checkpoints.content.objects import ObjectStore
from talkak.actors.common.git import GitFailed


class Overlap(Exception):
    """Someone else has changed the same lines, or has made, deleted or replaced the file."""


async def without(store: ObjectStore, present: str, changes: Sequence[tuple[str, str, str]]) -> str:
    """`changes` are the file's, oldest first, each as its path and its old and new entry. Returns an entry."""
    runs: list[tuple[str, str]] = []  # changes that follow one another directly count as one
    for _, old, new in changes:
        runs.append((runs.pop()[0] if runs and runs[-1][1] == old else old, new))
    for old, new in reversed(runs):
        if old != new and present != old:
            present = old if present == new else await _merged(store, present, old, new)
    return present


async def _merged(store: ObjectStore, present: str, old: str, new: str) -> str:
    if not all(map(is_regular, (present, old, new))):
        raise Overlap
    mode = mode_of(old if mode_of(present) == mode_of(new) else present)
    if id_of(present) in (id_of(old), id_of(new)) or id_of(old) == id_of(new):
        return f"{mode} {id_of(present if id_of(old) == id_of(new) else old)}"
    sides = [id_of(entry) for entry in (present, new, old)]
    if len(blobs := await store.read(sides)) < len(sides):
        raise Overlap
    with store.scratch() as scratch:
        for name, blob in blobs.items():
            (scratch / name).write_bytes(blob)
        try:  # it exits with the number of conflicts, and refuses binary files
            merged = await store.git("merge-file", "-p", "-q", *(str(scratch / name) for name in sides))
        except GitFailed:
            raise Overlap from None
    return f"{mode} {await store.write(os.fsencode(merged))}"
