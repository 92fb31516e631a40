"""Starts one task from a prompt, or one for each item of a list."""

import shlex

from PySide6.QtGui import QHideEvent, QTextCursor

from talkak.proto.errors import TalkakError
from talkak.proto.messages.launch import AgentPrograms, Programs
from talkak.proto.messages.task_actions import MAX_PROMPT_CHARACTERS, NO_AGENT, TaskStart
from talkak.proto.messages.tasks import Task
from talkak.proto.messages.workspace import RECOVERED, Workspace, WorkspaceGet
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.connection import ignore
from talkak.ui.desktop.kit.controls import LineEdit, Select, TextArea, Toggle
from talkak.ui.desktop.kit.dialogs import Dialog
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.desktop.kit.layout import STRETCH, row
from talkak.ui.text.task_lists import is_list, list_items
from talkak.ui.text.values import counted, one_line

MAX_NAME, MAX_AT_ONCE = 200, 50
_HINT = (
    "Each task gets a branch and a worktree of its own. Paste a list to start several. Shift+Enter makes a new line."
)


class NewTaskDialog(Dialog):
    def __init__(self, api: FeatureApi, project: str, drafts: dict[str, str]) -> None:
        """`drafts` outlives the dialog. It is never written to disk, as a prompt may hold a secret."""
        self._api, self._drafts = api, drafts
        self._starting, self._split_chosen = False, False
        projects = {known.id: known.name for known in api.model.workspace.projects if known.id != RECOVERED}
        self.prompt, self.split = TextArea("What should the agent do?", lines=8), Toggle("", False, self._choose_split)
        self.project, self.agent = (
            Select(projects, lambda _: self._recall(), project),
            Select({"": "Default agent"}, self._recall_flags),
        )
        self.name, self.base = LineEdit("Branch: from the prompt"), LineEdit("Base: the current branch")
        self.flags = LineEdit("Flags for the agent")
        self._hint = Text(_HINT, "small", "muted")
        for field in (self.name, self.base):
            field.setMaxLength(MAX_NAME)
        super().__init__(
            api.window,
            "New task",
            self.prompt,
            self._hint,
            row(self.project, self.agent, self.split, STRETCH),
            row(self.name, self.base, self.flags),
            action="Start",
            on_accept=self._start,
            width=660,
        )
        self.prompt.submitted.connect(self.accept_button.click)
        self.prompt.textChanged.connect(self._count)
        self.prompt.setPlainText(drafts.get("prompt", ""))
        self.prompt.moveCursor(QTextCursor.MoveOperation.End)
        self.prompt.setFocus()
        self.name.setText(drafts.get("name", ""))
        self._offer_agents(list(api.model.agents))
        self._recall()
        api.bus.ask(AgentPrograms(), self._take_programs, ignore, owner=self)

    def hideEvent(self, event: QHideEvent) -> None:
        if not self._starting:
            self._drafts.update(prompt=self.prompt.toPlainText(), name=self.name.text())

    def _take_programs(self, found: Programs) -> None:
        self._offer_agents(list(found.programs))

    def _offer_agents(self, agents: list[str]) -> None:
        names = {agent: self._api.model.agent_name(agent) for agent in agents}
        self.agent.set_options({"": "Default agent", **names, NO_AGENT: "Shell"})

    def _recall(self) -> None:
        agent, base = (self._remembered(choice) for choice in ("agent", "base"))
        self.agent.set_value(agent if agent in (*self._api.model.agents, NO_AGENT) else "")
        self.base.setText(base)
        self._recall_flags(self.agent.value)

    def _recall_flags(self, agent: str) -> None:
        self.flags.setText(self._remembered(f"flags of {agent}"))

    def _remembered(self, choice: str) -> str:
        return str(self._api.memory.value(f"new_task/{self.project.value}/{choice}", ""))

    def _choose_split(self, _: bool) -> None:
        self._split_chosen = True
        self._count()

    def _count(self) -> None:
        text = self.prompt.toPlainText()
        prompts = list_items(text)
        items = len(prompts)
        if not self._split_chosen:
            self.split.setChecked(is_list(text))
        self.split.set(f"Split into {counted(items, 'task')}")
        self.split.setVisible(items > 1 or self.split.isChecked())
        several = self.split.isChecked() and items > 1
        self._hint.set(f"The first of {items} prompts: {one_line(prompts[0])[:300]}" if several else _HINT)
        self.name.setEnabled(not several)
        self.accept_button.set(f"Start {items} tasks" if several else "Start")

    def _start(self) -> bool:
        text = self.prompt.toPlainText().strip()
        prompts = list_items(text) if self.split.isChecked() else [text]
        try:
            flags = shlex.split(self.flags.text())
        except ValueError:
            self.complain("The flags have a quote that is not closed.")
            return False
        if not 0 < len(prompts) <= MAX_AT_ONCE:
            self.complain(f"Give 1 to {MAX_AT_ONCE} tasks at once. The list has {len(prompts)} that are not ticked.")
        elif max(map(len, prompts)) > MAX_PROMPT_CHARACTERS:
            self.complain(f"A prompt has at most {MAX_PROMPT_CHARACTERS:,} characters. Put the rest in a file.")
        else:
            shared = {
                "project": self.project.value,
                "name": "-".join(one_line(self.name.text()).split()) or None if len(prompts) == 1 else None,
                "agent": self.agent.value or None,
                "base": one_line(self.base.text()) or None,
                "flags": [] if self.agent.value == NO_AGENT else flags,
            }
            self._starting = True
            self._drafts.clear()
            self.accept_button.setEnabled(False)
            self.prompt.setReadOnly(True)
            requests = [TaskStart.model_validate(shared | {"prompt": p.replace("\0", "")}) for p in prompts]
            _Starts(self._api, self, requests, self._drafts, text).start_next()
        return False

    def stopped(self, left: str, error: TalkakError) -> None:
        self._starting = False
        self.prompt.setReadOnly(False)
        self.prompt.setPlainText(left)
        self.accept_button.setEnabled(True)
        self.complain(error)


class _Starts:
    """One after another, so that the tasks keep the list's order. It goes on if the dialog is closed."""

    def __init__(
        self, api: FeatureApi, dialog: NewTaskDialog, requests: list[TaskStart], drafts: dict[str, str], typed: str
    ) -> None:
        self._api, self._requests, self._drafts, self._typed = api, requests, drafts, typed
        self._started: list[Task] = []
        self._dialog: NewTaskDialog | None = dialog
        dialog.closed.connect(lambda: setattr(self, "_dialog", None))

    def start_next(self) -> None:
        if self._dialog and len(self._requests) > 1:
            self._dialog.accept_button.set(f"Starting {len(self._started) + 1} of {len(self._requests)}…")
        self._api.bus.ask(self._requests[len(self._started)], self._took, self._failed)

    def _took(self, task: Task) -> None:
        api = self._api
        self._started.append(task)
        if len(self._started) < len(self._requests):
            return self.start_next()
        api.bus.ask(WorkspaceGet(), self._remember, ignore)
        if self._dialog:
            self._dialog.dismiss()
            on_board = len(self._started) > 1 or api.navigator.pages.current == "board"
            api.run("board.open", task=self._started[0].path) if on_board else api.navigator.show_task(task)
        for notice in task.notices[:1]:
            api.toast(
                f"{task.title}: {notice.text}", "warning", ("Show", lambda: api.run("board.open", task=task.path))
            )
        return None

    def _remember(self, workspace: Workspace) -> None:
        """Flags are kept only if masking has left them as they are."""
        last = self._requests[-1]
        stored = next((pane.command for pane in workspace.panes if pane.id == last.id), [])
        flags = shlex.join(last.flags) if set(last.flags) <= set(stored) else ""
        for name, value in (("agent", last.agent), ("base", last.base), (f"flags of {last.agent or ''}", flags)):
            self._api.memory.setValue(f"new_task/{last.project}/{name}", value or "")

    def _failed(self, error: TalkakError) -> None:
        items = ["- " + request.prompt.replace("\n", "\n  ") for request in self._requests[len(self._started) :]]
        self._drafts["prompt"] = left = "\n".join(items) if self._started else self._typed
        self._dialog.stopped(left, error) if self._dialog else self._api.complain(error)
