"""The board of tasks, and the commands that take a task from its prompt to its base."""

from collections.abc import Callable

from talkak.proto.errors import Refused
from talkak.proto.messages.task_actions import TaskRun
from talkak.proto.messages.tasks import Task
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.tasks.marks import ReviewMarks
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    marks, drafts = ReviewMarks(api), dict[str, str]()

    def board() -> View:
        from talkak.ui.desktop.features.tasks.board import BoardPage

        return BoardPage(api)

    def new_task(project: str = "") -> None:
        from talkak.ui.desktop.features.tasks.new_task import NewTaskDialog

        NewTaskDialog(api, project or api.place.need_project().id, drafts)

    def review_next(after: str = "") -> None:
        if task := marks.next_to_review(after):
            api.run("review.open", task=task.path)
        else:
            api.run("board.open")
            api.toast("No task waits for review.")

    def merge(task: Task) -> None:
        from talkak.ui.desktop.features.tasks.merging import merge_tasks

        merge_tasks(api, [task])

    def serve(task: Task) -> None:
        api.bus.ask(TaskRun(project=task.project, task=task.name), lambda server: api.navigator.show_pane(server.pane))

    def on_current(act: Callable[[Task], None]) -> Callable[[], None]:
        def run() -> None:
            if not (task := api.model.task_of(api.place.need_pane().id)):
                raise Refused("This pane is in no task. Choose one in the sidebar.")
            act(task)

        return run

    def count() -> None:
        api.indicators.set_count("board", sum(task.state == "failed" or marks.is_due(task) for task in api.model.tasks))

    api.add_page("board", "Board", board, "list-bullets", "Mod+M", order=5)
    api.add_command("task.new", "New task…", new_task, "Mod+N", "Pane", "git-branch", toolbar=True)
    api.add_command("task.review_next", "Review the next task", review_next, "Mod+Alt+M", "Go", "git-pull-request")
    api.add_command("task.merge", "Merge this task…", on_current(merge), (), "Pane", "git-merge")
    api.add_command("task.run", "Start this task's dev server", on_current(serve), (), "Pane", "play")
    api.model.tasks_changed.connect(count)
    api.model.tasks_changed.connect(marks.forget_gone)
    api.marks_changed.connect(count)
    api.model.status_changed.connect(lambda pane: count() if api.model.state(pane) == "done" else None)
