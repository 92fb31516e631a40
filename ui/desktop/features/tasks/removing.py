"""Discarding one task, and clearing away those that are merged."""

from collections.abc import Callable

from talkak.proto.errors import TalkakError
from talkak.proto.messages.task_actions import Cleaning, TaskClean
from talkak.proto.messages.tasks import Removal, Task, TaskRemove
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.dialogs import confirm, tell
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.text.values import counted


def remove_task(api: FeatureApi, task: Task, then: Callable[[], object] = lambda: None) -> None:
    def removed(removal: Removal) -> None:
        then()
        api.toast(f"Removed {task.name}. {removal.advice}")

    def failed(error: TalkakError) -> None:
        tell(api.window, f"The removal of {task.name} stopped", Text(str(error)))

    confirm(
        api.window,
        f"Discard “{task.title}”?",
        "Its panes are closed and its worktree is removed. Work that is not merged is saved under a ref, and files "
        "that git does not hold, such as an edited .env, go to Talkak's trash.",
        "Discard",
        lambda: api.bus.ask(TaskRemove(project=task.project, task=task.name, close_panes=True), removed, failed),
    )


def clear_merged(api: FeatureApi) -> None:
    def cleared(done: Cleaning) -> None:
        saved = [f"{r.task}: {r.advice}" for r in done.removed if r.trashed or r.also_saved]
        api.toast(" ".join([f"Cleared {counted(len(done.removed), 'merged task')}.", *saved]))
        if done.kept:
            causes = "\n".join(f"{task}: {cause}" for task, cause in done.kept.items())
            tell(api.window, f"{counted(len(done.kept), 'task')} stayed", Text(causes))

    if not (count := sum(task.state == "merged" for task in api.model.tasks)):
        return api.toast("No task is merged.")
    detail = "Their panes are closed, with whatever runs there, and their worktrees are removed."
    title = f"Clear {counted(count, 'merged task')}?"
    confirm(api.window, title, detail, "Clear", lambda: api.bus.ask(TaskClean(), cleared), danger=False)
    return None
