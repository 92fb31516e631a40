"""The workspace on disk. A change is saved before anyone hears of it."""

import logging
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.document import Document
from talkak.actors.workspace.edits import mask_names, part_tasks, repair
from talkak.proto.messages.workspace import Room, Workspace, WorkspaceChanged

FORMAT = 2
FILE = "workspace.json"
log = logging.getLogger(__name__)


def document_in(folder: Path) -> Document[Workspace]:
    return Document(folder / FILE, Workspace, FORMAT, {1: part_tasks})


class WorkspaceStore:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._document = document_in(actor.store)
        self.room = Room()
        stored = self._document.load() or Workspace()
        if (repaired := repair(stored)) != stored:
            log.warning("The stored layout was inconsistent and has been repaired")
        self.current = mask_names(repaired)  # the rules may know a secret now that they did not know then
        if self.current != stored:
            self._document.save(self.current)

    def commit(self, workspace: Workspace) -> None:
        if workspace != self.current:
            self._document.save(workspace)
            self.current = workspace
            self._actor.publish(WorkspaceChanged(workspace=workspace))
