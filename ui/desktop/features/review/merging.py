"""Merging a task."""

from collections.abc import Callable

from talkak.proto.errors import TalkakError
from talkak.proto.messages.tasks import Merge, TaskMerge
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.review.dialogs import remove_task
from talkak.ui.desktop.kit.dialogs import confirm, tell
from talkak.ui.desktop.kit.labels import Text

MAX_CONFLICTS_NAMED = 12


def merge_task(api: FeatureApi, project: str, task: str, done: Callable[[], object]) -> None:
    def ask(*, hand_over: bool) -> None:
        api.bus.ask(TaskMerge(project=project, task=task, hand_over=hand_over), answered, failed)

    def failed(error: TalkakError) -> None:
        done()
        tell(api.window, f"The merge of {task} stopped", Text(str(error)))

    def answered(result: Merge) -> None:
        done()
        if result.commit:
            remove = ("Remove worktree", lambda: remove_task(api, project, task))
            running = f" Still running there: {', '.join(result.still_running[:3])}." if result.still_running else ""
            api.toast(f"Merged {task} into {result.base}.{running}", "success", remove)
        elif result.handed_to:
            api.navigator.show_pane(result.handed_to)
        else:
            files = "\n".join(result.conflicts[:MAX_CONFLICTS_NAMED])
            title, detail = (
                f"{task} conflicts with {result.base}",
                f"Nothing was changed. The conflicts are in:\n{files}",
            )
            confirm(api.window, title, detail, "Hand to the agent", lambda: ask(hand_over=True), danger=False)

    detail = "What is uncommitted is committed first, and your git hooks run. A conflict changes nothing."
    confirm(api.window, f"Merge {task} into its base?", detail, "Merge", lambda: ask(hand_over=False), danger=False)
