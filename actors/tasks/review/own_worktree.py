"""Finds a worktree that an agent has made for itself, with `git worktree add` or a tool of its own."""

import contextlib
from pathlib import Path

from talkak.actors.common.checkouts import checkout_of, common_dir, linked_worktrees
from talkak.actors.common.checks.runs import only_looks
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.common.shell import TooComplex, parse
from talkak.actors.runtime.actor import Actor
from talkak.proto.messages.activity import Activity, ActivityList
from talkak.proto.messages.status import PaneStatus
from talkak.proto.messages.workspace import Workspace

STEPS_READ = 200


async def agents_own_worktree(actor: Actor, workspace: Workspace, status: PaneStatus, folder: str) -> str | None:
    """Where the agent last worked, if that is another worktree of the repo around `folder`, and no task's."""
    home = checkout_of(Path(folder))
    repo, granted = home and common_dir(home), GrantedFolders.of(workspace)
    others = {path for path in (linked_worktrees(repo) if repo else ()) if not workspace.task_around(str(path))}
    if not (others := others - {home}) or not status.session:
        return None
    asked = ActivityList(session=status.session, kinds=["edit", "command"], newest_first=True, limit=STEPS_READ)
    for activity in (await actor.call(asked)).activities:
        for checkout in (checkout_of(place.resolve()) for place in _places(activity)):
            if checkout in others and granted.owner(str(checkout)):
                return str(checkout)
            if checkout == home and activity.kind == "edit":  # an agent's shell returns there by itself
                return None
    return None


def _places(activity: Activity) -> list[Path]:
    if activity.kind == "edit":
        return [Path(activity.cwd, path) for path in activity.paths]
    with contextlib.suppress(TooComplex):
        steps = parse(activity.text, activity.cwd)
        return [Path(step.cwd) for step in reversed(steps) if step.cwd and (step.writes or not only_looks(step))]
    return []
