"""A repo's remotes, and their branches as of the last fetch."""

from talkak.actors.common.git import GitFailed, git
from talkak.actors.tasks.git.checkout import Checkout
from talkak.proto.errors import Refused


async def remotes_of(checkout: Checkout) -> list[str]:
    return (await git(checkout.root, "remote")).splitlines()


def is_behind(failed_push: GitFailed) -> bool:
    return "fetch first" in str(failed_push) or "non-fast-forward" in str(failed_push)


async def push_remote(checkout: Checkout, branch: str) -> str:
    """The one that `git push` would choose on this branch."""
    remotes, keys = await remotes_of(checkout), (f"branch.{branch}.pushRemote", "remote.pushDefault")
    set_by_user = [await checkout.ask("config", "--get", key) for key in (*keys, f"branch.{branch}.remote")]
    if chosen := next((name for name in (*set_by_user, "origin") if name in remotes), None):
        return chosen
    if len(remotes) > 1:
        raise Refused("This repo has several remotes, and no origin. Choose one with `git config remote.pushDefault`.")
    if not remotes:
        raise Refused("This repo has no remote to push to. Add one with `git remote add origin URL`.")
    return remotes[0]
