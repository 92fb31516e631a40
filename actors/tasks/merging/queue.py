"""Takes merge requests, runs one batch for each base, and records what came of each task."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks import task_panes
from talkak.actors.tasks.checks.runner import CheckRunner
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.life.store import Failure
from talkak.actors.tasks.merging.batch import Batch
from talkak.actors.tasks.merging.candidate import Candidate, Wish
from talkak.actors.tasks.merging.checking import Checks
from talkak.actors.tasks.merging.commit_messages import messages_for
from talkak.actors.tasks.merging.outcomes import MAX_SENT_CHARACTERS, conflict_prompt, failure_prompt, refused
from talkak.actors.tasks.merging.pushing import push
from talkak.actors.tasks.merging.settling import await_git, is_unsettled, share_submodule_commits
from talkak.actors.tasks.recovery import Recovery, repo_of
from talkak.actors.tasks.task_records import task_settings
from talkak.actors.tasks.worktrees import processes
from talkak.actors.tasks.worktrees.ports import free_ports
from talkak.proto.errors import Invalid, Refused, TalkakError
from talkak.proto.message import Done
from talkak.proto.messages.merges import FailureSend, FailureSent, MergeProgress, MergeRun, Merges, MergeStop
from talkak.proto.messages.status import PaneSend
from talkak.proto.messages.tasks import Merge, Task, TaskMerge
from talkak.proto.messages.terminal import TerminalList


@dataclass
class _Run:
    request: MergeRun
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    reviewed: dict[str, dict[str, str]] = field(default_factory=dict)  # this and the next are by a task's path
    results: dict[str, Merge] = field(default_factory=dict)


class MergeQueue:
    def __init__(self, actor: Actor, listing: TaskListing, recovery: Recovery, runner: CheckRunner) -> None:
        self._actor, self._listing, self._recovery, self._runner = actor, listing, recovery, runner
        self._runs: dict[str, _Run] = {}
        self._ports: set[int] = set()  # of the checks that run now
        actor.serve(MergeRun, self._merge)
        actor.serve(TaskMerge, self._merge_one)
        actor.serve(MergeStop, self._stop)
        actor.serve(FailureSend, self._send_failure)

    async def _merge_one(self, request: TaskMerge) -> Merge:
        [merge] = (await self._merge(MergeRun(tasks=[request.task], **request.model_dump(exclude={"task"})))).merges
        if merge.outcome not in ("merged", "conflict"):
            raise Refused(f"Nothing was merged. {merge.reason}")
        return merge

    async def _merge(self, request: MergeRun) -> Merges:
        if request.id in self._runs:
            raise Invalid("A merge with this id is running. Give each its own.")
        run = self._runs[request.id] = _Run(request)
        try:
            found = {name: await self._listing.find(name, request.project) for name in request.tasks}
            run.reviewed = {found[name].path: files for name, files in request.reviewed.items() if name in found}
            tasks = {task.path: task for task in found.values()}
            batches: dict[object, list[Task]] = {}
            with contextlib.ExitStack() as held:
                for task in tasks.values():
                    held.enter_context(self._recovery.reserve(task, "being merged"))
                    held.callback(self._leave, task)
                    batches.setdefault((task.project, repo_of(task), task.base), []).append(task)
                self._tell(run, list(tasks.values()), "It waits for its turn in the merge queue.")
                for batch in batches.values():
                    async with self._recovery.hold_repo(batch[0]):
                        await self._run_batch(run, batch)
            return Merges(merges=[await self._handed_over(run, task) for task in tasks.values()])
        finally:
            del self._runs[request.id]

    async def _run_batch(self, run: _Run, tasks: list[Task]) -> None:
        request, store, home = run.request, self._listing.store, self._actor.home
        workspace = await self._listing.records.workspace()
        project = workspace.project(tasks[0].project)
        if request.squash is not None:
            store.choose_squash(project.id, request.squash)
        candidates: dict[str, Candidate] = {}

        async def end(task: Task, merge: Merge) -> None:
            run.results[task.path] = await self._conclude(task, merge, candidates.get(task.path))

        port = free_ports(workspace, self._ports, from_end=True)
        self._ports.add(port)
        try:
            checks = Checks(home, self._runner, project, task_settings(home, project).setup, port, run.stop)
            for task in tasks:
                try:
                    await task_panes.refuse_agent_at_work(self._actor, task)
                    messages = await messages_for(self._actor, task, request.message)
                    wish = Wish(messages, store.squashes(project.id), run.reviewed.get(task.path))
                    candidates[task.path] = await Candidate.begin(home, task, wish)
                except TalkakError as error:
                    await end(task, refused(task, error))
            await Batch(list(candidates.values()), checks, lambda some, step: self._tell(run, some, step), end).run()
        finally:
            self._ports.discard(port)
            for candidate in candidates.values():
                await await_git(candidate.checkout)
            for task in tasks:
                if task.path not in run.results and is_unsettled(task):
                    await self._recovery.settle(task.project, task)
        if request.push:
            await self._push(run, [c for c in candidates.values() if run.results[c.task.path].commit])

    async def _conclude(self, task: Task, merge: Merge, candidate: Candidate | None) -> Merge:
        if is_unsettled(task):
            try:
                await self._recovery.settle(task.project, task)
            except TalkakError as error:
                merge = merge.model_copy(update={"reason": f"{merge.reason} {error}"})
        if candidate and merge.outcome == "failed":
            tree = await candidate.checkout.ask("rev-parse", f"{candidate.progress.work}^{{tree}}") or ""
            base_tip, output = await candidate.checkout.base_tip(task.base), merge.output[-MAX_SENT_CHARACTERS:]
            failure = Failure(tree=tree, base_tip=base_tip, reason=merge.reason, output=output)
            self._listing.store.update(task.project, task.path, failure=failure)
        if candidate and merge.commit:
            await share_submodule_commits(candidate.checkout, candidate.source)
            pids = {terminal.pid for terminal in (await self._actor.call(TerminalList())).terminals}
            running = await asyncio.to_thread(processes.still_running, task.path, pids)
            merge = merge.model_copy(update={"still_running": running})
        await self._listing.contents.look([task.path])
        self._leave(task)
        return merge

    async def _push(self, run: _Run, merged: list[Candidate]) -> None:
        if not merged:
            return
        tips = {str(run.results[candidate.task.path].commit) for candidate in merged}
        source, base = merged[0].source, merged[0].task.base
        try:
            newest = await source.ask("merge-base", "--independent", *tips)
            outcome = {"pushed": await push(source, base, str(newest))}
        except TalkakError as error:
            outcome = {"push_error": f"The merge into {base} stands, but it was not pushed. {error}"}
        for path in (candidate.task.path for candidate in merged):
            run.results[path] = run.results[path].model_copy(update=outcome)

    async def _handed_over(self, run: _Run, task: Task) -> Merge:
        merge = run.results[task.path]
        if merge.outcome not in ("conflict", "failed"):
            return merge
        try:
            if not run.request.hand_over:
                return merge.model_copy(update={"has_agent": bool(await task_panes.agents_in(self._actor, task.panes))})
            return merge.model_copy(update={"handed_to": await self._send(task, merge)})
        except TalkakError as error:
            return merge.model_copy(update={"reason": f"{merge.reason} {error}"})

    async def _send_failure(self, request: FailureSend) -> FailureSent:
        task = await self._listing.find(request.task, request.project, fresh=True)
        if task.state != "failed" or task.missing:
            raise Refused(f"{task.name} has no failed check or conflict to send. It is {task.state}: {task.reason}")
        return FailureSent(pane=await self._send(task, task))

    async def _send(self, task: Task, fault: Task | Merge) -> str:
        pane = await task_panes.agent_pane(self._actor, task)
        if fault.conflicts:
            text = conflict_prompt(task.base, fault.conflicts)
        else:
            text = failure_prompt(task.base, fault.reason, fault.output)
        await self._actor.call(PaneSend(pane=pane, text=text))
        return pane

    def _stop(self, request: MergeStop) -> Done:
        for run in self._runs.values():
            if request.id in (None, run.request.id):
                run.stop.set()
        return Done()

    def _tell(self, run: _Run, tasks: Sequence[Task], step: str) -> None:
        self._listing.merge_steps.update(dict.fromkeys((task.path for task in tasks), step))
        self._listing.changed()
        self._actor.publish(MergeProgress(id=run.request.id, tasks=[task.name for task in tasks], step=step))

    def _leave(self, task: Task) -> None:
        self._listing.merge_steps.pop(task.path, None)
        self._listing.changed()
