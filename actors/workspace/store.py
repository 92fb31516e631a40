"""The workspace on disk. A change is saved before anyone hears of it."""

import logging

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.document import Document
from talkak.actors.workspace.edits import mask_names, repair
from talkak.proto.messages.workspace import Workspace, WorkspaceChanged

FORMAT = 1
log = logging.getLogger(__name__)


class WorkspaceStore:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._document = Document(actor.store / "workspace.json", Workspace, FORMAT)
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
