"""In: requests, the workspace, agents' states and edits. Out: tasks, merges, checks, branches and collisions.

Owns tasks.sqlite and checks.sqlite. The workspace actor keeps the list of tasks, as each is part of a grant. After a
crash, tasks on disk are listed again, and a merge in progress is finished or undone.
"""

import os

from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks.checks.requests import CheckRequests
from talkak.actors.tasks.checks.runner import CheckRunner
from talkak.actors.tasks.clearing import TaskClearing
from talkak.actors.tasks.dev_servers import DevServers
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.merging.preview import preview
from talkak.actors.tasks.merging.queue import MergeQueue
from talkak.actors.tasks.pull_requests.requests import PullRequestRequests
from talkak.actors.tasks.recovery import Recovery
from talkak.actors.tasks.review.branches import BranchWatch
from talkak.actors.tasks.review.collisions import CollisionWatch
from talkak.actors.tasks.review.requests import ReviewRequests
from talkak.actors.tasks.starting import TaskStarting
from talkak.actors.tasks.task_records import TaskRecords
from talkak.proto.messages import tasks as m
from talkak.proto.messages.merges import MergePreviewGet


def start(actor: Actor) -> None:
    os.environ["SSH_AUTH_SOCK"] = str(actor.home.ssh_agent)  # for pushes after a new login
    records, checks = TaskRecords(actor), CheckRunner(actor)
    listing = TaskListing(actor, records)
    recovery, reviews = Recovery(actor, listing), ReviewRequests(actor, listing)
    CheckRequests(actor, records, checks)
    TaskStarting(actor, listing)
    TaskClearing(actor, listing, recovery)
    DevServers(actor, listing)
    MergeQueue(actor, listing, recovery, checks)
    PullRequestRequests(actor, listing, recovery)

    actor.serve(m.TaskList, listing.get)
    actor.serve(MergePreviewGet, lambda request: preview(actor, listing, checks, request))
    actor.serve(m.ReviewGet, reviews.get)
    actor.serve(m.ReviewRevert, reviews.revert)
    actor.serve(m.ReviewComment, reviews.comment)
    actor.serve(m.CollisionList, CollisionWatch(actor, listing).list)
    actor.serve(m.BranchList, BranchWatch(actor, records.mirror).list)
    actor.on_check(recovery.check)
