"""Pushes a base that has just moved, with the user's own git."""

from talkak.actors.common.git import GitFailed
from talkak.actors.common.masking import mask
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.remotes import is_behind, push_remote
from talkak.actors.tasks.git.user_git import user_git
from talkak.proto.errors import Refused


async def push(checkout: Checkout, branch: str, commit: str) -> str:
    """Returns the remote. It names the commit, as the branch may have gained one that no check has seen."""
    remote = await push_remote(checkout, branch)
    try:
        await user_git(checkout.root, "push", "--quiet", "--", remote, f"{commit}:refs/heads/{branch}")
    except GitFailed as error:
        if is_behind(error):
            raise Refused(f"{mask(remote)} has commits that {branch} lacks. Run `git pull`, then `git push`.") from None
        raise Refused(f"Fix what git says, and run `git push`. {error}") from None
    return mask(remote)
