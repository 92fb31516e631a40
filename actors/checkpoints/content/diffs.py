"""Differences between kept versions, as diffs to read."""

from collections.abc import Sequence

from talkak.actors.checkpoints.content.entries import HASH_ONLY, Difference, id_of, mode_of
from talkak.actors.checkpoints.content.objects import ObjectStore
from talkak.actors.checkpoints.content.timeline import shown
from talkak.actors.common.diffs import DiffBudget, diff_files
from talkak.actors.common.weakened_tests import with_warnings
from talkak.proto.messages.tasks import ChangedFile


async def drawn(store: ObjectStore, differences: Sequence[Difference], *, whole: bool) -> list[ChangedFile]:
    """Call it with the store in use. A file whose content is not kept is listed with no diff."""
    sizes = await store.sizes({id_of(entry) for one in differences for entry in one[1:] if entry})

    def is_kept(one: Difference) -> bool:
        return all(mode_of(entry) != HASH_ONLY and id_of(entry) in sizes for entry in one[1:] if entry)

    kept = {one.path: one for one in differences if is_kept(one)}
    with store.scratch() as scratch:
        trees = []
        for side in ("old", "new"):
            env = await store.fill_index(scratch / side, {path: getattr(one, side) for path, one in kept.items()})
            trees.append((await store.git("write-tree", env=env)).strip())
        size_of = {shown(path): sizes.get(id_of(one.new), 0) for path, one in kept.items()}
        files = await diff_files(
            scratch, trees, ["."], store.env, DiffBudget.of(whole=whole), lambda path: size_of.get(path, 0)
        )
    others = (one for one in differences if one.path not in kept)
    files += [ChangedFile(path=shown(one.path), status=one.status, not_drawn="huge") for one in others]
    return with_warnings(sorted(files, key=lambda file: file.path))
