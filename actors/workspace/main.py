"""In: requests and tmux sessions. Out: the workspace. Owns workspace.json, with the list of tasks.

A change is saved before it is acknowledged. After a crash, panes and sessions are matched up again. Every other actor
depends on this one, so no request waits for git, and the user's folders are read only through `Disk`.
"""

from typing import Any, NoReturn

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.erasures import follow_erasures
from talkak.actors.runtime.hang_watchdog import HangWatchdog
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.workspace.grants import GrantRequests
from talkak.actors.workspace.panes import Panes
from talkak.actors.workspace.projects import ProjectRequests, stray_settings
from talkak.actors.workspace.store import WorkspaceStore
from talkak.actors.workspace.upkeep import without_erased
from talkak.proto.errors import NotFound
from talkak.proto.message import Request
from talkak.proto.messages import tasks
from talkak.proto.messages import workspace as m
from talkak.proto.messages.terminal import TerminalsChanged


def start(actor: Actor) -> None:
    store = WorkspaceStore(actor)
    follow_erasures(actor, lambda erased: store.commit(without_erased(store.current, erased)))
    panes, grants = Panes(actor, store), GrantRequests(store)
    projects = ProjectRequests(store, panes)

    actor.serve(m.WorkspaceGet, lambda _: store.current)
    actor.serve(m.GrantList, grants.list)
    actor.serve(m.GrantFind, grants.find)
    actor.serve(m.WorktreePut, grants.put_worktree)
    actor.serve(m.WorktreeDrop, grants.drop_worktree)
    actor.serve(m.ProjectAdd, projects.add)
    actor.serve(m.ProjectRename, projects.rename)
    actor.serve(m.ProjectMove, projects.move)
    actor.serve(m.ProjectRemove, projects.remove)
    actor.serve(m.PaneNew, panes.new)
    actor.serve(m.PaneNewWithSetup, panes.new)
    actor.serve(m.PaneReopen, panes.reopen)
    actor.serve(m.PaneClose, panes.close)
    actor.serve(m.PaneRename, projects.rename_pane)
    actor.serve(m.PaneMove, projects.move_pane)
    actor.serve(m.PaneZoom, projects.zoom)
    actor.serve(m.LayoutResize, projects.resize)
    actor.serve(m.RoomSet, projects.set_room)
    for kind in vars(tasks).values():
        if getattr(kind, "served_by", None) == "tasks":
            actor.serve(kind, _name_the_right_socket)
    actor.on_check(lambda: stray_settings(actor.home, store.current))
    HangWatchdog(actor, ["bus"])

    # A session lost while Talkak runs stays in sight as `exited`; one lost in a reboot comes back at the start.
    adopt = SyncTask(actor, "adopting sessions", lambda: panes.reconcile(reopen=False))
    actor.follow(TerminalsChanged, adopt.wake, adopt.wake)
    SyncTask(actor, "restoring panes", lambda: panes.reconcile(reopen=True)).wake()


def _name_the_right_socket(request: Request[Any]) -> NoReturn:
    raise NotFound(
        f"{request.route} is served by {request.served_by}, not by workspace. "
        f"Send it to the address that `talkak bus address {request.route}` prints."
    )
