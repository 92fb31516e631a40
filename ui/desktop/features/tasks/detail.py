"""One task in full: why it is in its state, what may be wrong with its worktree, and what can be done with it."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from talkak.proto.messages.task_actions import TaskSetUp
from talkak.proto.messages.tasks import Notice, Task
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.tasks.merging import merge_tasks, send_failure
from talkak.ui.desktop.features.tasks.pull_request import pull_request_box
from talkak.ui.desktop.features.tasks.removing import remove_task
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.code import CodeView
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.dialogs import prompt
from talkak.ui.desktop.kit.labels import Chip, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Box, Item, row
from talkak.ui.desktop.kit.page import PAD, section
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.pull_requests import state_word
from talkak.ui.text.tasks import task_size, task_tokens
from talkak.ui.text.values import counted

OUTPUT_LINES = 12


def task_chips(api: FeatureApi, task: Task) -> list[tuple[str, Tone]]:
    """Its receipt, its conflicts and its pull request."""
    badges = [api.indicators.badges.get(pane, {}) for pane in task.panes if task.state != "merged"]
    marks = [own[key] for own in badges for key in ("receipt", "collision")[: 2 - bool(task.conflicts)] if key in own]
    chips = [(mark.text, mark.tone) for mark in marks if mark.command != "tasks.open" or mark.tone == "danger"]
    chips += [(counted(len(task.conflicts), "conflict"), "danger")] if task.conflicts else []
    if pull := task.pull_request:
        red = any(check.result == "failed" for check in pull.checks)
        chips.append((f"#{pull.number} {state_word(pull)}", "danger" if red else "muted"))
    return list(dict.fromkeys(chips))


class TaskDetail(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=10, pad=PAD)
        self._api = api
        self._shown: Task | None = None

    def show_task(self, task: Task) -> None:
        if task == self._shown:
            return
        api, self._shown = self._api, task
        tokens, output = task_tokens(task), "\n".join(task.output.splitlines()[-OUTPUT_LINES:])
        facts = (f"{task.own_branch} into {task.base}", task_size(task), tokens and f"{tokens} tokens")
        fix = Button("Send to its agent", partial(send_failure, api, task.project, task.name), "primary", small=True)
        link = Chip(task.url, "accent", "globe", lambda: QDesktopServices.openUrl(QUrl(task.url))) if task.url else None
        self.replace(
            Text(task.title, "heading"),
            row(Chip(*theme.TASK_LOOKS[task.state]), link, STRETCH),
            Text(task.reason),
            CodeView(output, fit=OUTPUT_LINES, wrap=False) if output else None,
            row(fix, STRETCH) if task.state == "failed" and "author" in map(api.model.role, task.panes) else None,
            Text(" · ".join(filter(None, facts)), "small", "muted"),
            row(*self._buttons(task), gap=6),
            pull_request_box(api, task),
            *(self._notice(task, notice) for notice in task.notices if task.state != "merged"),
            *([section("Prompt"), Text(task.prompt, "small", "muted")] if task.prompt not in ("", task.title) else []),
            STRETCH,
        )

    def _buttons(self, task: Task) -> list[Item]:
        api, changed = self._api, task.files and task.state != "merged"
        return [
            None if task.missing else Button("Open", partial(api.navigator.show_task, task), small=True),
            Button("Review", partial(api.run, "review.open", task=task.path), small=True) if changed else None,
            Button("Merge", partial(merge_tasks, api, [task]), small=True) if changed else None,
            STRETCH,
            Button("Discard", partial(remove_task, api, task), "ghost", small=True),
        ]

    def _notice(self, task: Task, notice: Notice) -> BorderedBox:
        def save(command: str) -> None:
            self._api.bus.ask(TaskSetUp(project=task.project, setup=command))

        offer = None
        if notice.include:
            request = TaskSetUp(project=task.project, include=notice.include)
            offer = Button("Copy them into worktrees", partial(self._api.bus.ask, request), small=True)
        elif notice.kind == "setup":
            ask = partial(prompt, self, "The command that sets up each new worktree", "Save", save, notice.setup)
            offer = Button("Set a command…", ask, small=True)
        return BorderedBox(Text(notice.text, "small"), offer and row(offer, STRETCH), tone="warning", pad=(10, 8))
