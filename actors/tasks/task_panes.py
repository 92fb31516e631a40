"""The panes that belong to a task or work in it: finding them, closing them, and refusing to disturb their agents."""

import asyncio
import time
from collections.abc import Collection
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.process_exits import lives
from talkak.actors.tasks.worktrees import processes
from talkak.proto.errors import Refused
from talkak.proto.messages.receipts import Receipt, ReceiptList
from talkak.proto.messages.status import PaneStatus, StatusList
from talkak.proto.messages.tasks import Task
from talkak.proto.messages.terminal import Terminal, TerminalList
from talkak.proto.messages.workspace import PaneClose, Workspace, Worktree

ENDING_SECONDS = 3
_AT_WORK = ("thinking", "tool", "blocked")


def panes_opened_in(workspace: Workspace, worktree: Worktree) -> list[str]:
    return [pane.id for pane in workspace.panes if Path(pane.cwd).is_relative_to(worktree.path)]


def task_opened_in(workspace: Workspace, pane_id: str) -> Worktree | None:
    folder = next((pane.cwd for pane in workspace.panes if pane.id == pane_id), None)
    return workspace.task_around(folder) if folder else None


async def agents_in(actor: Actor, panes: Collection[str]) -> list[PaneStatus]:
    statuses = (await actor.call(StatusList())).statuses if panes else []
    return [status for status in statuses if status.pane in panes and status.agent]


async def receipts_of(actor: Actor, task: Task, earlier_panes: Collection[str]) -> list[Receipt]:
    """Of each kind of claim about the task's files, those of the latest reply. Newest first."""
    if not actor.home.socket(ReceiptList.served_by).exists():
        return []
    pages = [await actor.call(ReceiptList(pane=pane)) for pane in {*task.panes, *earlier_panes}]
    own = sorted((r for page in pages for r in page.receipts if r.tree == task.path), key=lambda r: r.at)
    latest = {receipt.kind: receipt.at for receipt in own}
    return [receipt for receipt in reversed(own) if receipt.at == latest[receipt.kind]]


async def agent_pane(actor: Actor, task: Task) -> str:
    if not (agents := await agents_in(actor, task.panes)):
        raise Refused(f"Nothing was sent, as no agent runs in {task.name}. Start one there first.")
    return min((status.pane for status in agents), key=task.panes.index)


async def refuse_agent_at_work(actor: Actor, task: Task) -> None:
    """This includes an agent whose pane opened elsewhere and has gone into the task since."""
    terminals = (await actor.call(TerminalList())).terminals
    for status in await agents_in(actor, {*task.panes, *await _panes_working_in(task, terminals)}):
        if status.state in _AT_WORK:
            raise Refused(
                f"The agent in {status.pane} is in the middle of a turn, so its files may be "
                "half written. Let it finish, or interrupt it."
            )


async def refuse_visiting_agent(actor: Actor, task: Task) -> None:
    """A pane that opened elsewhere is not closed with the task, so its agent would lose its folder."""
    terminals = (await actor.call(TerminalList())).terminals
    if visitors := await agents_in(actor, await _panes_working_in(task, terminals) - set(task.panes)):
        raise Refused(
            f"Nothing was removed. The agent in {visitors[0].pane}, a pane that opened elsewhere, works in "
            f"{task.name}. End that agent or close its pane first."
        )


async def close_and_wait(actor: Actor, panes: Collection[str]) -> None:
    """Close the panes, and give their programs a moment to write what they write as they end."""
    began, terminals = time.time(), (await actor.call(TerminalList())).terminals
    pids = processes.with_descendants(t.pid for t in terminals if t.pane in panes and not t.ended)
    for pane in panes:
        await actor.call(PaneClose(pane=pane))
    while time.time() < began + ENDING_SECONDS and any(lives(pid, began) for pid in pids):
        await asyncio.sleep(0.02)


async def _panes_working_in(task: Task, terminals: list[Terminal]) -> set[str]:
    pids = await asyncio.to_thread(processes.with_ancestors, task.path)
    return {t.pane for t in terminals if t.pid in pids or Path(t.cwd).is_relative_to(task.path)}
