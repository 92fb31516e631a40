"""Makes one file of a review as it is in the base, and keeps the version that this replaces."""

import os

from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.review.changes import changed_files
from talkak.actors.tasks.worktrees.notes import copied_files
from talkak.actors.tasks.worktrees.removing.trash import Trash
from talkak.proto.errors import NotFound, Refused
from talkak.proto.messages.tasks import Reverted, ReviewRevert


async def revert_file(checkout: Checkout, base: str, request: ReviewRevert, trash: Trash) -> Reverted:
    root, files = checkout.root, await changed_files(checkout, base, copied_files(checkout.git_dir))
    if not (file := next((file for file in files if file.path == request.path), None)):
        raise NotFound(f"{request.path} is not among the changed files. See `talkak review --stat`.")
    if request.digest not in ("", file.digest):
        raise Refused(f"{file.path} has changed since you looked at it. Look again.")
    restored = [] if file.status == "added" else [file.old_path or file.path]
    present = {path: root / path for path in (file.path, *restored) if os.path.lexists(root / path)}
    for path in (file.path, *restored):
        folders = [root / up for up in (root / path).relative_to(root).parents[:-1]]
        blocked = any(up.is_symlink() or up.is_file() or (up / ".git").exists() for up in folders)
        if blocked or ((root / path).is_dir() and not (root / path).is_symlink()):
            raise Refused(f"{path} is in a submodule, or something else stands in its place. Revert it with git.")
    trash.check_room(present)
    trashed = await trash.keep(root.name, present, None)
    for old in present.values():
        old.unlink()  # the copy in the trash may be a hard link, so the file must not be written in place
    if file.path not in restored:  # or git would still hold it as staged
        await user_git(root, "update-index", "--force-remove", "--", file.path)
    for path in restored:
        await user_git(root, "restore", f"--source={base}", "--worktree", "--", f":(literal){path}")
    kept = f" Its last version is in {trashed.folder}." if trashed else ""
    return Reverted(trashed=trashed, advice=f"Reverted {file.path}.{kept}")
