"""`merge.preview`: what a merge would do, and what speaks against it."""

import asyncio

from talkak.actors.common.masking import mask, mask_command
from talkak.actors.common.weakened_tests import with_warnings
from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks.checks.runner import CheckRunner
from talkak.actors.tasks.git.remotes import push_remote
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.merging.commit_messages import messages_for
from talkak.actors.tasks.merging.reviewed import change_since, files_now
from talkak.actors.tasks.task_panes import receipts_of
from talkak.actors.tasks.worktrees.locating import task_checkout
from talkak.proto.errors import Refused, Unavailable
from talkak.proto.messages.merges import MergePreview, MergePreviewGet
from talkak.proto.messages.tasks import Task


async def preview(actor: Actor, listing: TaskListing, runner: CheckRunner, request: MergePreviewGet) -> MergePreview:
    task = await listing.find(request.task, request.project, fresh=True)
    checkout, project = await task_checkout(task), await listing.records.mirror.project(task.project)
    files = await asyncio.to_thread(with_warnings, await files_now(task, checkout))
    warnings = await _against_receipts(actor, listing, task)
    warnings += [mask(f"{file.path}: {warning}") for file in files for warning in file.warnings]
    warnings += [change_since(request.reviewed, files)] if request.reviewed is not None else []
    warnings += [task.reason] if task.state in ("failed", "working", "merged") else []
    try:
        remote = mask(await push_remote(checkout, task.base))
    except Refused:
        remote = None
    return MergePreview(
        task=task.name,
        base=task.base,
        check=mask_command(runner.command(project)),
        message=(await messages_for(actor, task)).work,
        squash=listing.store.squashes(project.id),
        remote=remote,
        warnings=[warning for warning in dict.fromkeys(warnings) if warning],
        reviewed={file.path: file.digest for file in files},
    )


async def _against_receipts(actor: Actor, listing: TaskListing, task: Task) -> list[str]:
    try:
        receipts = await receipts_of(actor, task, listing.store.of(task.project, task.path).panes)
    except Unavailable:
        return ["Its receipts are unknown, as gatekeeper does not answer."]
    contradicted = [f"Contradicted: “{r.claim[:160]}” {r.reason}" for r in receipts if r.verdict == "contradicted"]
    return [*contradicted, *(f"Weakened: {text}" for receipt in receipts for text in receipt.weakened)]
