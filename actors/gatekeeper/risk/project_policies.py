"""Which project a hook belongs to, and that project's rules."""

import contextlib

from talkak.actors.gatekeeper.hooks.call import HookInvocation
from talkak.actors.gatekeeper.risk.policy import Policy
from talkak.actors.gatekeeper.risk.rulebook import FILE_NAME, Rulebook
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.files import write_atomically
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto.messages.workspace import Workspace


class ProjectPolicies:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._rulebook = Rulebook.load(str(actor.store))
        self.workspace = WorkspaceMirror(actor, self._workspace_changed)
        actor.on_close(self.rulebook)

    def of(self, call: HookInvocation) -> str:
        """The pane may have been moved since its agent started."""
        return next((pane.project for pane in self.workspace.current.panes if pane.id == call.pane), call.project)

    def policy(self, call: HookInvocation) -> Policy:
        return self.rulebook().policy(self.of(call), call.cwd)

    def rulebook(self) -> Rulebook:
        return self._adopt(self._rulebook.current(str(self._actor.home.config)))

    def _workspace_changed(self, workspace: Workspace) -> None:
        projects = {p.id: (p.name, [*p.folders, *(tree.path for tree in p.worktrees)]) for p in workspace.projects}
        self._adopt(self._rulebook.with_projects(projects).current(str(self._actor.home.config)))

    def _adopt(self, rulebook: Rulebook) -> Rulebook:
        if rulebook != self._rulebook:
            self._rulebook = rulebook
            # On a full disk, the rules still apply.
            with contextlib.suppress(OSError):
                write_atomically(self._actor.store / FILE_NAME, rulebook.encode())
        return rulebook
