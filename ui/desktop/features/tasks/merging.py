"""Merging tasks: what speaks against it, the user's choices, and what came of it."""

from collections.abc import Mapping, Sequence
from functools import partial

from talkak.proto.errors import TalkakError
from talkak.proto.messages.merges import FailureSend, MergePreview, MergePreviewGet, MergeRun, Merges
from talkak.proto.messages.tasks import Merge, Task
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.tasks.marks import ReviewMarks
from talkak.ui.desktop.kit.code import CodeView
from talkak.ui.desktop.kit.controls import Button, TextArea, Toggle
from talkak.ui.desktop.kit.dialogs import Dialog, Sheet, tell
from talkak.ui.desktop.kit.labels import Icon, Text
from talkak.ui.desktop.kit.layout import STRETCH, Box, Item, column, row
from talkak.ui.desktop.kit.page import section
from talkak.ui.text.tasks import merge_sentence
from talkak.ui.text.values import counted

TaskKey = tuple[str, str]  # a project's id, and a task's name
MAX_WARNINGS, MAX_FAILURES, MAX_NAMED = 8, 4, 12
OUTPUT_LINES = 10


def merge_tasks(api: FeatureApi, tasks: Sequence[Task], seen: dict[str, str] | None = None) -> None:
    """`seen` has the digests of the files on screen. Without it, those that the user accepted count as reviewed."""
    previews: dict[TaskKey, MergePreview] = {}
    keys, marks = [(task.project, task.name) for task in tasks], ReviewMarks(api)

    def arrived(key: TaskKey, preview: MergePreview) -> None:
        previews[key] = preview
        if len(previews) == len(keys) and not isinstance(Sheet.over(api.window), MergeDialog):
            MergeDialog(api, {key: previews[key] for key in keys})

    for key, task in zip(keys, tasks, strict=True):
        request = MergePreviewGet(project=task.project, task=task.name, reviewed=seen or marks.of(task).seen)
        api.bus.ask(request, partial(arrived, key))


class MergeDialog(Dialog):
    def __init__(self, api: FeatureApi, previews: Mapping[TaskKey, MergePreview]) -> None:
        self._api, self._previews = api, previews
        first, *others = shown = list(previews.values())
        titles = {key: _title(api, key) for key in previews}
        warnings = [f"{titles[key]}: {text}" if others else text for key, p in previews.items() for text in p.warnings]
        projects = dict.fromkeys(project for project, _ in previews)
        bases, remotes = (" and ".join(dict.fromkeys(filter(None, names))) for names in _places(shown))
        self._remembered = f"push/{next(iter(previews))[0]}"
        self.squash = Toggle("Squash", first.squash)
        self.push = Toggle(f"Push to {remotes}", bool(remotes) and api.memory.value(self._remembered) == "yes")
        self.message = TextArea("The commit's message", lines=4)
        self.message.setPlainText(first.message)
        super().__init__(
            api.window,
            f"Merge {counted(len(shown), 'task') if others else first.task} into {bases}?",
            *(row(Icon("warning", "warning"), (Text(text), 1)) for text in warnings[:MAX_WARNINGS]),
            Text(f"And {len(warnings) - MAX_WARNINGS} more.") if len(warnings) > MAX_WARNINGS else None,
            *(self._about(project, titles, named=len(projects) > 1) for project in projects),
            *(() if others else (section("Message"), self.message)),
            row(self.squash, self.push if remotes else None, STRETCH),
            action="Merge anyway" if warnings else "Merge",
            on_accept=self._merge,
            width=540,
            wary=bool(warnings),
        )
        self.message.submitted.connect(self.default_button.click)
        self.default_button.setFocus()

    def _about(self, project: str, titles: Mapping[TaskKey, str], *, named: bool) -> Box:
        own = {key: preview for key, preview in self._previews.items() if key[0] == project}
        first, bases = next(iter(own.values())), " and ".join(dict.fromkeys(p.base for p in own.values()))
        listed = "\n".join([titles[key] for key in own][:MAX_NAMED] + ["…"] * (len(own) > MAX_NAMED))
        check = f"{bases} moves only if the merged files pass your check: {first.check}"
        unchecked = "The project has no check, so this merge is unchecked. Set one in Settings."
        unpushed = not first.remote and any(preview.remote for preview in self._previews.values())
        return column(
            Text(self._api.model.project_name(project), "strong") if named else None,
            Text(listed),
            Text(check, tone="muted") if first.check else Text(unchecked, tone="warning"),
            Text("It has no remote, so nothing of it is pushed.", tone="muted") if unpushed else None,
            gap=4,
        )

    def _merge(self) -> None:
        api, first = self._api, next(iter(self._previews.values()))
        typed = self.message.toPlainText().strip()
        api.memory.setValue(self._remembered, "yes" if self.push.isChecked() else "no")
        for project in dict.fromkeys(project for project, _ in self._previews):
            own = {name: preview for (owner, name), preview in self._previews.items() if owner == project}
            squash_untouched = self.squash.isChecked() == first.squash
            request = MergeRun(
                project=project,
                tasks=list(own),
                reviewed={name: preview.reviewed for name, preview in own.items()},
                message=typed if typed and typed != first.message else None,
                squash=None if squash_untouched else self.squash.isChecked(),
                push=self.push.isChecked() and any(preview.remote for preview in own.values()),
            )
            api.bus.ask(request, partial(_report, api), partial(_stopped, api))


def send_failure(api: FeatureApi, project: str, task: str) -> None:
    api.bus.ask(FailureSend(project=project, task=task), lambda _: api.toast(f"The agent of {task} is fixing it."))


def _places(previews: Sequence[MergePreview]) -> tuple[list[str], list[str | None]]:
    return [preview.base for preview in previews], [preview.remote for preview in previews]


def _title(api: FeatureApi, key: TaskKey) -> str:
    return next((task.title for task in api.model.tasks if (task.project, task.name) == key), key[1])


def _stopped(api: FeatureApi, error: TalkakError) -> None:
    tell(api.window, "The merge stopped", Text(str(error)))


def _report(api: FeatureApi, found: Merges) -> None:
    merged, left = [m for m in found.merges if m.commit], [m for m in found.merges if not m.commit]
    said, marks = "", ReviewMarks(api)
    for task in api.model.tasks:
        if any((merge.project, merge.task) == (task.project, task.name) for merge in left):
            marks.update(task, verdict=None)  # or the next merge would take it along again
    if merged:
        names, last = counted(len(merged), "task"), merged[-1]
        bases = " and ".join(dict.fromkeys(merge.base for merge in merged))
        pushed = f" Pushed to {last.pushed}." if last.pushed else ""
        text = merge_sentence(last) if len(merged) == 1 else f"Merged {names} into {bases}. {last.reason}"
        said = f"{api.model.project_name(last.project)}: {text}{pushed}"
        api.toast(said, "success" if last.check == "passed" and not last.retried else "muted")
    for error in {merge.push_error for merge in merged} - {""}:
        tell(api.window, "The push failed", Text(error))
    if left:
        alike = list({(merge.reason, merge.outcome): merge for merge in left}.values())
        parts = [_failure(api, merge, OUTPUT_LINES // len(alike[:MAX_FAILURES])) for merge in alike[:MAX_FAILURES]]
        names = left[0].task if len(left) == 1 else counted(len(left), "task")
        tell(api.window, f"{names} did not merge", column(*parts, Text(said, tone="muted") if said else None, gap=14))


def _failure(api: FeatureApi, merge: Merge, lines: int) -> Box:
    def send() -> None:
        button.setEnabled(False)
        send_failure(api, merge.project, merge.task)

    button, output = Button("Send to its agent", send, small=True), "\n".join(merge.output.splitlines()[-lines:])
    reason = f"{merge.task}: {merge.reason}" if merge.outcome == "refused" else merge.reason
    offer: Item = row(button, STRETCH) if merge.outcome in ("conflict", "failed") else None
    return column(Text(reason), CodeView(output, fit=lines, wrap=False) if output else None, offer, gap=6)
