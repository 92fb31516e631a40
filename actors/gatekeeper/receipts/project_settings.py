"""What the gate needs to know of a project: its trees and its settings."""

from talkak.actors.common.directive import directive_for
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto import config
from talkak.proto.host.paths import Home
from talkak.proto.settings.receipts import ReceiptSettings


class ProjectSettings:
    def __init__(self, home: Home, workspace: WorkspaceMirror) -> None:
        self._home, self._workspace = home, workspace

    def granted(self) -> list[str]:
        return list(GrantedFolders.of(self._workspace.current).projects)

    async def granted_once_known(self) -> list[str]:
        if not self._workspace.known:
            await self._workspace.fresh()
        return self.granted()

    async def open_panes(self) -> list[str]:
        return [pane.id for pane in (await self._workspace.fresh()).panes]

    def settings(self, project: str) -> ReceiptSettings:
        return config.load(self._home, ReceiptSettings, self._names(project))

    def wants_cards(self, project: str) -> bool:
        """An agent that was never told about cards is not asked for one."""
        names = self._names(project)
        return self.settings(project).ask_for_summary and "<dk-summary>" in directive_for(self._home, names)

    def _names(self, project: str) -> list[str]:
        return [*(p.name for p in self._workspace.current.projects if p.id == project), project]
