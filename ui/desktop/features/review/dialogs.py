"""Starting and removing a task."""

from talkak.proto.errors import TalkakError
from talkak.proto.messages.tasks import Removal, TaskNew, TaskRemove
from talkak.proto.messages.workspace import Pane, Project
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.code import CodeView
from talkak.ui.desktop.kit.controls import LineEdit, Segmented, TextArea
from talkak.ui.desktop.kit.dialogs import Dialog, confirm, tell
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.desktop.kit.layout import STRETCH, row
from talkak.ui.desktop.kit.page import section

MAX_NAME = 200


class NewTaskDialog(Dialog):
    def __init__(self, api: FeatureApi, project: Project) -> None:
        self._api, self._project = api, project
        self.name, self.prompt = LineEdit("fix/cart-total"), TextArea("Optional. Shift+Enter makes a new line.")
        self._agent_row = row()
        self._list_agents()
        self.name.setMaxLength(MAX_NAME)
        super().__init__(
            api.window,
            f"New task in {project.name}",
            Text("It gets a branch and a worktree of its own, so it disturbs no other agent.", tone="muted"),
            *(section("Branch"), self.name),
            *(section("Agent"), self._agent_row),
            *(section("First prompt"), self.prompt),
            action="Start",
            on_accept=self._start,
            width=480,
        )
        self.prompt.submitted.connect(self.accept_button.click)
        api.model.agents_changed.connect(self._list_agents)

    def _list_agents(self) -> None:
        names = {agent.id: agent.name for agent in self._api.model.agents.values()}
        self.agent = Segmented({**names, "": "Shell"}, lambda agent: self.prompt.setEnabled(bool(agent)))
        self._agent_row.replace(self.agent, STRETCH)

    def _start(self) -> bool:
        prompt = self.prompt.toPlainText().strip()
        command = self._api.model.agents[self.agent.value].command(prompt) if self.agent.value else []
        self.accept_button.setEnabled(False)
        request = TaskNew(project=self._project.id, name="-".join(self.name.text().split()), command=command)
        self._api.bus.ask(request, self._started, self._failed, owner=self)
        return False

    def _started(self, pane: Pane) -> None:
        self.dismiss()
        self._api.navigator.show_pane(pane.id)

    def _failed(self, error: TalkakError) -> None:
        self.accept_button.setEnabled(True)
        self.complain(error)


def remove_task(api: FeatureApi, project: str, task: str) -> None:
    def removed(removal: Removal) -> None:
        api.navigator.show_panes()
        if removal.saved_as or removal.also_saved or removal.trashed:
            tell(api.window, f"Removed the worktree of {task}", CodeView(removal.advice, fit=12))
        else:
            api.toast(f"Removed {task}. {removal.advice}")

    def failed(error: TalkakError) -> None:
        tell(api.window, f"The removal of {task} stopped", Text(str(error)))

    confirm(
        api.window,
        f"Remove the worktree of {task}?",
        "Its panes are closed. Work that is not merged is saved under a ref, and files that git does not hold, such "
        "as an edited .env, go to Talkak's trash.",
        "Remove",
        lambda: api.bus.ask(TaskRemove(project=project, task=task, close_panes=True), removed, failed),
    )
