"""Switching between tasks, and opening the board.

A project has 100 tasks, each with a changed file and a pane that shows a screen of text. A switch is timed from the
command until the task's terminal has painted its text, and the board from its command until it is painted.
"""

from functools import partial
from pathlib import Path

from benchmarks.harness import percentile, report, scratch_instance, timed
from talkak.proto.messages.tasks import TaskList, TaskNew
from tests.support.window import open_window, spin

TASKS, VISITED = 100, 20


def main():
    with scratch_instance() as instance:
        project = instance.up().project(git=True)
        for number in range(TASKS):
            script = f"ls -l --color /usr/bin | head -60; echo mark{number}.; exec cat"
            pane = instance.call(TaskNew(project=project.id, name=f"task{number}", command=["sh", "-c", script]))
            Path(pane.cwd, f"file{number}.py").write_text("value = 1\n")
        instance.call(TaskList(fresh=True))
        with open_window(instance, (1440, 900)) as window:
            api = window.api
            window.until(lambda: len(api.model.tasks) == TASKS)
            spin(2)

            def switch(number):
                task = api.model.tasks[number]
                api.navigator.show_task(task)
                while f"mark{number}." not in (view := api.terminal_views[task.panes[0]]).screen_text():
                    spin(0.001)
                view.refresh()
                window.window.repaint()

            def board():
                api.run("board.open")
                assert len(api.navigator.pages.views["board"].list.rows) > TASKS
                window.window.repaint()

            for name in ("first switch to a task", "later switch to it"):
                samples = []
                for number in range(1, VISITED + 1):
                    samples += timed(partial(switch, number), 1)
                    spin(0.2)
                report(f"{name}, p95", 1000 * percentile(samples, 0.95), "ms", at_most=50)
            for name in ("first", "second"):
                report(f"the board with {TASKS} tasks, {name} opening", 1000 * timed(board, 1)[0], "ms", at_most=100)
                switch(1)
                spin(0.5)


if __name__ == "__main__":
    main()
