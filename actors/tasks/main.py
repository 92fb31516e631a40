"""In: requests, the workspace, agents' edits. Out: branches and collisions. It has no store of its own.

The workspace actor keeps the list of tasks, as each is part of a grant. All else about a task is in its worktree and
its git folder. After a crash, tasks on disk are listed again, and a merge in progress is finished or undone.
"""

from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks.checks.requests import CheckRequests
from talkak.actors.tasks.checks.runner import CheckRunner
from talkak.actors.tasks.recovery import Recovery
from talkak.actors.tasks.requests import TaskRequests
from talkak.actors.tasks.review.branches import BranchWatch
from talkak.actors.tasks.review.collisions import CollisionWatch
from talkak.actors.tasks.review.requests import ReviewRequests
from talkak.actors.tasks.task_records import TaskRecords
from talkak.proto.messages import tasks as m


def start(actor: Actor) -> None:
    records = TaskRecords(actor)
    checks = CheckRunner(actor)
    CheckRequests(actor, records, checks)
    collisions, recovery = CollisionWatch(actor, records.mirror), Recovery(actor, records)
    tasks, reviews = TaskRequests(actor, records, recovery, collisions.look_again), ReviewRequests(actor, records)

    actor.serve(m.TaskNew, tasks.new)
    actor.serve(m.TaskList, tasks.list_tasks)
    actor.serve(m.TaskMerge, tasks.merge)
    actor.serve(m.TaskRemove, tasks.remove)
    actor.serve(m.ReviewGet, reviews.get)
    actor.serve(m.ReviewComment, reviews.comment)
    actor.serve(m.CollisionList, collisions.list)
    actor.serve(m.BranchList, BranchWatch(actor, records.mirror).list)
    actor.on_check(recovery.check)
