"""Keeps each project's directive ready in a file, as a launch has no time to read the configuration."""

import logging

from talkak.actors.claude_wrapper.install import keep
from talkak.actors.claude_wrapper.launch import DEFAULT_DIRECTIVE, directive_file
from talkak.actors.common.directive import default_directive, directive_for
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.watcher import Watcher
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto.errors import Invalid

log = logging.getLogger(__name__)


class Directives:
    def __init__(self, actor: Actor) -> None:
        self._home = actor.home
        self._workspace = WorkspaceMirror(actor, self.refresh)
        watcher = Watcher(actor)
        for folder in (actor.home.config, actor.home.config / "directives"):
            folder.mkdir(parents=True, exist_ok=True)
            watcher.watch(folder, self.refresh)

    def refresh(self, *_: object) -> None:
        projects = {project.id: (project.name, project.id) for project in self._workspace.current.projects}
        for project, names in {DEFAULT_DIRECTIVE: (), **projects}.items():
            try:
                text = directive_for(self._home, names)
            except Invalid as error:
                log.warning("Agents get the default directive: %s", error)
                text = default_directive()
            keep(directive_file(self._home, project), text)
