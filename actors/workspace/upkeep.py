"""Fits a restored workspace to the present, and erases a forgotten session from its panes' commands and names."""

import contextlib
from pathlib import Path

from talkak.actors.agents import AGENTS
from talkak.actors.runtime.erasures import Erased
from talkak.actors.runtime.upkeep import Upkeep
from talkak.actors.workspace import edits
from talkak.actors.workspace.store import FILE, document_in
from talkak.proto.errors import TalkakError
from talkak.proto.host.stores import damaged_copies
from talkak.proto.messages.workspace import Pane, Workspace


def without_erased(workspace: Workspace, erased: Erased) -> Workspace:
    def stripped(pane: Pane) -> Pane:
        # An agent that waits at a start-up dialog has its prompt, but no session yet.
        runs_agent = any(Path(program).name in AGENTS for program in pane.command[:1])
        if pane.id in erased.panes or (runs_agent and erased.covers(None, pane.project, pane.created_at)):
            name = pane.name if pane.name == pane.worktree else ""
            return pane.model_copy(update={"command": pane.command[:1], "name": name})
        return pane

    return workspace.model_copy(update={"panes": list(map(stripped, workspace.panes))})


def _erase_stored(folder: Path, erased: Erased) -> None:
    document = document_in(folder)
    if workspace := document.load():
        document.save(without_erased(workspace, erased))


def _remove_damaged_copies(folder: Path, erased: Erased) -> None:
    """Damaged copies cannot be parsed, so one that names an erased pane or project goes whole."""
    for copy in damaged_copies(folder, f"{FILE}*"):
        content = copy.read_bytes()
        if any(name.encode() in content for name in (*erased.panes, *erased.projects)):
            copy.unlink()


def _drop_removed_tasks(present: Path, restored: Path) -> None:
    """A task that was removed since the backup would be listed again, as if it had been deleted by hand."""
    document = document_in(restored)
    with contextlib.suppress(TalkakError):  # a restore must work when the present file is unreadable
        if (now := document_in(present).peek()) and (workspace := document.load()):
            listed = {project.id: {task.path for task in project.worktrees} for project in now.projects}
            for project in workspace.projects:
                for task in project.worktrees if project.id in listed else ():
                    if task.path not in listed[project.id] and not Path(task.path).exists():
                        workspace = edits.remove_worktree(workspace, task.path)
            document.save(workspace)


UPKEEP = Upkeep(carry_over=_drop_removed_tasks, erase_stores=_erase_stored, erase_damaged_copies=_remove_damaged_copies)
