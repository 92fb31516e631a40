"""Serves `check.*`. A run belongs to the actor, so it goes on when the client that began it has gone."""

import asyncio
import contextlib
from pathlib import Path

from talkak.actors.common.grants import GrantedFolders
from talkak.actors.common.masking import mask_command
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.actors.tasks.checks.pane_run import PaneRun, Target
from talkak.actors.tasks.checks.runner import CheckRunner
from talkak.actors.tasks.checks.suggesting import suggest
from talkak.actors.tasks.review.own_worktree import agents_own_worktree
from talkak.actors.tasks.saving_settings import save_command
from talkak.actors.tasks.task_panes import agents_in, task_opened_in
from talkak.actors.tasks.task_records import TaskRecords
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.message import Done
from talkak.proto.messages import checks as m
from talkak.proto.messages.checkpoints import CheckpointTaken
from talkak.proto.messages.terminal import TerminalList
from talkak.proto.settings.checks import MAX_COMMAND_CHARACTERS

WAIT_SECONDS = 30
KEPT_RUNS = 50  # of those that have ended


class CheckRequests:
    def __init__(self, actor: Actor, records: TaskRecords, runner: CheckRunner) -> None:
        self._actor, self._records, self._runner = actor, records, runner
        self._runs: dict[str, PaneRun] = {}  # by id, oldest first
        actor.serve(m.CheckStart, self._start)
        actor.serve(m.CheckWait, self._wait)
        actor.serve(m.CheckCancel, self._cancel)
        actor.serve(m.CheckGet, self._get)
        actor.serve(m.CheckSuggest, self._suggest)
        actor.serve(m.CheckSet, self._set)
        actor.serve(m.CheckEvidenceGet, self._evidence)
        actor.follow(CheckpointTaken, self._tree_changed)
        follow_erasures(actor, self._erase)

    async def _start(self, request: m.CheckStart) -> m.PaneCheck:
        target = await self._target(request.pane)
        if busy := next((r for r in self._running() if target.pane == r.target.pane), None):
            return busy.state()
        if busy := next((r for r in self._running() if target.tree == r.target.tree), None):
            raise Refused(f"The check runs on these files already, for pane {busy.target.pane}. Wait for its end.")
        if not self._runner.command(target.project):
            raise Refused(f"{target.project.name} has no check. Set one with `talkak check PANE --set COMMAND`.")
        for old in [run for run in self._runs.values() if run.ended.is_set()][:-KEPT_RUNS]:
            del self._runs[old.id]
        run = PaneRun(self._actor, self._runner, target, lambda: self._announce(target.pane))
        self._runs[run.id] = run
        self._actor.run(lambda: run.run(again=request.again))
        self._announce(target.pane)
        return run.state()

    async def _wait(self, request: m.CheckWait) -> m.PaneCheck:
        run = self._run(request.id)
        if (state := run.state(request.offset)).running and not state.output:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(run.news.wait(), WAIT_SECONDS)
        return run.state(request.offset)

    async def _cancel(self, request: m.CheckCancel) -> Done:
        runs = [run for run in self._running() if run.target.pane == request.pane]
        if not runs:
            pane = (await self._target(request.pane)).pane
            runs = [run for run in self._running() if run.target.pane == pane]
        for run in runs:
            run.cancel.set()
            await run.ended.wait()
        return Done()

    async def _get(self, request: m.CheckGet) -> m.CheckStatus:
        target = await self._target(request.pane)
        latest = next((run.state() for run in reversed(self._runs.values()) if run.target.pane == target.pane), None)
        command = mask_command(self._runner.command(target.project))
        return m.CheckStatus(pane=target.pane, project=target.project.id, command=command, latest=latest)

    async def _suggest(self, request: m.CheckSuggest) -> m.Suggestion:
        workspace = await self._records.workspace()
        return await suggest(self._actor, workspace, workspace.project(request.project))

    async def _set(self, request: m.CheckSet) -> Done:
        workspace = await self._records.workspace()
        project, command = workspace.project(request.project), request.command
        if not command.strip() or "\0" in command or len(command) > MAX_COMMAND_CHARACTERS:
            raise Invalid(
                f"A check is a command of 1 to {MAX_COMMAND_CHARACTERS:,} characters, with no NUL. Correct it."
            )
        save_command(self._actor.home, workspace, project, "checks", "command", command)
        self._announce("")
        return Done()

    def _evidence(self, request: m.CheckEvidenceGet) -> m.CheckEvidence:
        if evidence := self._run(request.id).evidence:
            return evidence
        raise Refused("This run waits for no receipt. Run `talkak check` to earn one.")

    async def _target(self, reference: str) -> Target:
        workspace = await self._records.workspace()
        pane, granted = workspace.pane(reference), GrantedFolders.of(workspace)
        task = task_opened_in(workspace, pane.id)
        status = next(iter(await agents_in(self._actor, [pane.id])), None)
        terminals = (await self._actor.call(TerminalList())).terminals
        folders = [task.path] if task else [*(t.cwd for t in terminals if t.pane == pane.id), pane.cwd]
        if status and (made := await agents_own_worktree(self._actor, workspace, status, folders[0])):
            folders = [made]
        folder = next((folder for folder in folders if folder and Path(folder).is_dir()), None)
        if not folder:
            raise NotFound(f"The folder {folders[-1]} is gone, so there is nothing to check. Move it back.")
        if not (tree := granted.root(folder)) or not (owner := granted.owner(folder)):
            raise Refused(f"The pane is in {folder}, which is in no project. Grant it with `talkak project add`.")
        agent, session = (status.agent, status.session) if status else ("", "")
        return Target(
            pane.id, workspace.project(owner), tree, task.variables if task else {}, agent or "", session or ""
        )

    def _run(self, run_id: str) -> PaneRun:
        if run_id not in self._runs:
            raise NotFound("This run of the check is unknown, as after a restart of `tasks`. Run it again.")
        return self._runs[run_id]

    def _running(self) -> list[PaneRun]:
        return [run for run in self._runs.values() if not run.ended.is_set()]

    def _tree_changed(self, event: CheckpointTaken) -> None:
        for run in self._running():
            run.tree_changed(event)

    def _erase(self, erased: Erased) -> None:
        for run in list(self._runs.values()):
            if run.ended.is_set() and erased.covers(run.target.session, run.target.project.id, run.started_at):
                del self._runs[run.id]
        self._announce("")

    def _announce(self, pane: str) -> None:
        self._actor.publish(m.CheckChanged(pane=pane))
