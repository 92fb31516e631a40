"""In: requests, tmux sessions, agents' edits. Out: the workspace, branches and collisions. Owns workspace.json.

A change is saved before it is acknowledged. After a crash, panes and sessions are matched up again, and a merge
that was in progress is finished or undone.
"""

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.erasures import follow_erasures
from talkak.actors.runtime.hang_watchdog import HangWatchdog
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.workspace.grants import grants, owners
from talkak.actors.workspace.panes import Panes
from talkak.actors.workspace.projects import ProjectRequests, stray_settings
from talkak.actors.workspace.store import WorkspaceStore
from talkak.actors.workspace.tasks.branches import BranchWatch
from talkak.actors.workspace.tasks.collisions import CollisionWatch
from talkak.actors.workspace.tasks.lifecycle import Lifecycle
from talkak.actors.workspace.tasks.rediscovery import lost_folders
from talkak.actors.workspace.tasks.reviewing import Reviews
from talkak.actors.workspace.tasks.upkeep import TaskUpkeep
from talkak.actors.workspace.upkeep import without_erased
from talkak.proto.messages import tasks
from talkak.proto.messages import workspace as m
from talkak.proto.messages.terminal import TerminalsChanged


def start(actor: Actor) -> None:
    store = WorkspaceStore(actor)
    follow_erasures(actor, lambda erased: store.commit(without_erased(store.current, erased)))
    panes = Panes(actor, store)
    projects = ProjectRequests(actor.home, store, panes)

    actor.serve(m.WorkspaceGet, lambda _: store.current)
    actor.serve(m.GrantList, lambda _: m.Grants(grants=grants(store.current)))
    actor.serve(m.GrantFind, lambda request: m.Owners(projects=owners(grants(store.current), request.paths)))
    actor.serve(m.ProjectAdd, projects.add)
    actor.serve(m.ProjectRename, projects.rename)
    actor.serve(m.ProjectMove, projects.move)
    actor.serve(m.ProjectRemove, projects.remove)
    actor.serve(m.PaneNew, panes.new)
    actor.serve(m.PaneReopen, panes.reopen)
    actor.serve(m.PaneClose, panes.close)
    actor.serve(m.PaneRename, projects.rename_pane)
    actor.serve(m.PaneMove, projects.move_pane)
    actor.serve(m.PaneZoom, projects.zoom)
    actor.serve(m.LayoutResize, projects.resize)

    collisions, upkeep = CollisionWatch(actor, store), TaskUpkeep(actor, store)
    lifecycle, reviews = Lifecycle(actor, store, panes, upkeep, collisions.look_again), Reviews(actor, store, panes)
    actor.serve(tasks.TaskNew, lifecycle.new)
    actor.serve(tasks.TaskList, lifecycle.list_tasks)
    actor.serve(tasks.TaskMerge, lifecycle.merge)
    actor.serve(tasks.TaskRemove, lifecycle.remove)
    actor.serve(tasks.ReviewGet, reviews.get)
    actor.serve(tasks.ReviewComment, reviews.comment)
    actor.serve(tasks.CollisionList, collisions.list)
    actor.serve(tasks.BranchList, BranchWatch(actor, store).list)
    actor.on_check(lambda: stray_settings(actor.home, store.current))
    actor.on_check(lambda: lost_folders(actor.home, store.current))
    actor.on_check(upkeep.check)
    HangWatchdog(actor, ["bus"])

    # A session lost while Talkak runs stays in sight as `exited`; one lost in a reboot comes back at the start.
    adopt = SyncTask(actor, "adopting sessions", lambda: panes.reconcile(reopen=False))
    actor.follow(TerminalsChanged, adopt.wake, adopt.wake)
    SyncTask(actor, "restoring panes", lambda: panes.reconcile(reopen=True)).wake()
