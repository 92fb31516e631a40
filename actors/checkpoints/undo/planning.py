"""Works out what an undo would write. It changes no file."""

import asyncio
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from talkak.actors.checkpoints.content.entries import HASH_ONLY, Difference, id_of, mode_of, read_entry
from talkak.actors.checkpoints.content.followed_tree import FollowedTree
from talkak.actors.checkpoints.content.scanner import folders_above
from talkak.actors.checkpoints.undo.merging import Overlap, without

_TOO_LARGE = "it is too large or unreadable, so its content was not kept"
_IGNORED = "it is ignored now"
_MOVED_IN = "it was moved here from where no checkpoint reaches, so this may be its only copy"
_LOST = "its earlier content is no longer kept"


@dataclass
class Plan:
    """For one tree."""

    tree: FollowedTree
    steps: list[Difference] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)  # files that cannot be taken back, each with the reason
    overlaps: list[str] = field(default_factory=list)


async def plan(tree: FollowedTree, changes: Mapping[str, Sequence[Difference]], moved_in: Collection[str]) -> Plan:
    """`changes` has each file's, oldest first. Call it with the store in use, after a checkpoint."""
    made, (present, linked) = Plan(tree), await asyncio.to_thread(_present, tree.root, changes)
    ignored = await tree.ignored([path for path in changes if present[path] and path not in linked])
    for path, own in changes.items():
        if any(mode_of(entry) == HASH_ONLY for one in own for entry in one[1:]):
            made.left[path] = _TOO_LARGE
        elif f"{tree.root}/{path}" in moved_in and present[path]:
            made.left[path] = _MOVED_IN
        elif path in ignored and own[-1].new:
            made.left[path] = _IGNORED
        else:
            try:
                target = await without(tree.store, present[path], own)
            except Overlap:
                made.overlaps.append(path)
            else:
                made.steps += [Difference(path, present[path], target)] * (target != present[path])
    kept = await tree.store.sizes({id_of(entry) for step in made.steps for entry in step[1:] if entry})
    made.left |= {step.path: _LOST for step in made.steps if step.new and id_of(step.new) not in kept}
    made.steps = [step for step in made.steps if step.path not in made.left]
    # A version that has no checkpoint, as it was written just now, could not be brought back by a redo.
    made.overlaps += [step.path for step in made.steps if step.old and id_of(step.old) not in kept]
    made.overlaps += await asyncio.to_thread(_blocked, tree.root, made.steps)
    return made


def _present(root: str, paths: Mapping[str, object]) -> tuple[dict[str, str], set[str]]:
    """Each file's entry, and the files whose way leads through a link. What lies there is not of this tree."""
    links = {folder for folder in folders_above(paths) if folder and Path(root, folder).is_symlink()}
    linked = {path for path in paths if links & folders_above([path])} if links else set()
    return {path: "" if path in linked else read_entry(f"{root}/{path}") for path in paths}, linked


def _blocked(root: str, steps: Sequence[Difference]) -> list[str]:
    """The files that cannot be made, as something that stays is in their way."""
    deleted, made = {step.path for step in steps if not step.new}, [step.path for step in steps if not step.old]
    not_folders = {
        folder
        for folder in folders_above(made) - deleted
        if folder and ((place := Path(root, folder)).is_symlink() or (place.exists() and not place.is_dir()))
    }

    def is_taken(path: str) -> bool:
        place = f"{root}/{path}"
        if deleted & folders_above([path]) or not os.path.lexists(place):
            return False
        inside = [
            os.path.relpath(f"{top}/{name}", root)
            for top, folders, files in os.walk(place)
            for name in (*files, *(one for one in folders if Path(top, one).is_symlink()))
        ]
        return not Path(place).is_dir() or not deleted.issuperset(inside)

    return [path for path in made if not_folders & folders_above([path]) or is_taken(path)]
