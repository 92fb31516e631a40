"""What must not reach the base: conflict markers, files from .worktreeinclude, and unpushed submodule commits."""

import re
from collections.abc import Collection

from talkak.actors.common.git import NO_DRIVERS, GitFailed, git, git_fields
from talkak.actors.tasks.git.checkout import GITLINK, Checkout, Difference
from talkak.actors.tasks.wording import few_paths
from talkak.proto.errors import Refused

MARKER_SIZE = 7


async def refuse_markers(checkout: Checkout, base: str, tree: str) -> None:
    compare = ("diff-tree", "-r", "--text", *NO_DRIVERS, base, tree)
    suspects = await git_fields(
        checkout.root, *compare, "-z", "--name-only", "--find-renames", "--diff-filter=d", "-G^(<{7}|>{7})"
    )
    marked = []
    for path in suspects:
        *_, size = await git_fields(checkout.root, "check-attr", "-z", "conflict-marker-size", "--", path)
        length = int(size) if size.isdecimal() else MARKER_SIZE
        patch = await git(checkout.root, *compare, "--unified=0", "--", path)
        if re.search(rf"^\+(<{{{length}}}|>{{{length}}})\s", patch, re.MULTILINE):
            marked.append(path)
    if marked:
        raise Refused(
            f"Conflict markers are left in {few_paths(marked)}. Remove them or, if they belong there, give the file a "
            "larger `conflict-marker-size` in .gitattributes."
        )


async def refuse_included_files(checkout: Checkout, base: str, work: str, included: Collection[str]) -> None:
    """A file that one commit added and the next deleted would still be in the base's history."""
    if not included:
        return
    added = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", f"{base}..{work}", "--")
    if leaked := set(await git_fields(checkout.root, *added)) & set(included):
        raise Refused(
            f"The task has staged or committed {few_paths(leaked)}, which .worktreeinclude only lent to it. Take that "
            "out of the index with `git rm --cached`, and out of each commit that has it."
        )


def refuse_nested_repos(paths: Collection[str]) -> None:
    if paths:
        raise Refused(
            f"A repo of its own, at {few_paths(paths)}, would reach the base as an empty folder. Move it out, "
            "ignore it, delete its .git, or make it a submodule."
        )


async def refuse_submodule_work(checkout: Checkout, tree: str, changes: Collection[Difference]) -> None:
    links = {change.path: change.new_id for change in changes if change.new_mode == GITLINK}
    if links:
        refuse_nested_repos(links.keys() - await _declared_submodules(checkout, tree))
    for path, inner in (await checkout.submodules()).items():
        if await inner.is_dirty():
            raise Refused(
                f"The submodule {few_paths([path])} has uncommitted changes. Commit and push them there first."
            )
        if path in links and await git(inner.root, "rev-list", "-1", links[path], "--not", "--remotes"):
            raise Refused(f"The submodule {few_paths([path])} is at a commit that is on no remote. Push it first.")


async def _declared_submodules(checkout: Checkout, tree: str) -> set[str]:
    asked = ("config", "-z", f"--blob={tree}:.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    try:
        return {entry.partition("\n")[2] for entry in await git_fields(checkout.root, *asked)}
    except GitFailed:  # it declares none
        return set()
