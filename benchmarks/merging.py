"""The merge queue and the list of tasks: `python -m benchmarks.merging FOLDER CHECK`.

FOLDER is a library's source, and CHECK the command of its own test suite. Each run of it is padded to 20 s. Eight tasks
each add a function to another of the library's modules. They land once as a batch, and once by `talkak check` and an
unchecked `task merge` for each in turn. Talkak's own time is that of the batch less that of its one check.
"""

import argparse
import json
import shutil
import statistics
from pathlib import Path

from benchmarks.harness import percentile, report, scratch_instance, timed
from talkak.proto.messages.task_actions import TaskStart
from talkak.proto.messages.tasks import TaskList

CHECK_SECONDS = 20


def library(instance, source):
    project = instance.project(git=True)
    root = Path(project.folders[0])
    shutil.copytree(source, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
    (root / ".git/info/exclude").write_text("__pycache__\n.pytest_cache\n")
    instance.git(root, "add", ".")
    instance.git(root, "commit", "-qm", "Library")
    return project


def ready_tasks(instance, project, count):
    modules = [name for name in instance.git(project.folders[0], "ls-files", "*/*.py").split() if "test" not in name]
    names = []
    for number in range(count):
        task = instance.call(TaskStart(project=project.id, prompt=f"Add helper {number}", agent="none"))
        with Path(task.path, modules[number % len(modules)]).open("a") as file:
            file.write(f"\n\ndef _helper_{number}():\n    return {number}\n")
        names.append(task.name)
    return names


def time_landing(instance, source, check):
    def set_check(command):
        instance.home.config_file.write_text(f"checks.command = {json.dumps(command)}\n")

    def one_by_one():
        for name in names:
            set_check(padded)
            instance.run("check", name, cwd=project.folders[0])
            set_check("")
            instance.run("task", "merge", name, "-p", project.id)

    padded = f"sleep {CHECK_SECONDS} & {check}; wait"
    set_check(padded)
    names = ready_tasks(instance, project := library(instance, source), 8)
    (batch,) = timed(lambda: instance.run("task", "merge", *names, "-p", project.id), 1)
    names = ready_tasks(instance, project := library(instance, source), 8)
    (serial,) = timed(one_by_one, 1)
    report("eight tasks as a batch", batch, "s")
    report("eight tasks one by one", serial, "s")
    report("the batch over one by one", batch / serial, "x", at_most=0.25)
    report("Talkak's own time for each task", (batch - CHECK_SECONDS) / 8, "s", at_most=1)


def time_list(instance, source):
    project = library(instance, source)
    ready_tasks(instance, project, 100)
    fresh = timed(lambda: instance.run("task", "list", "-p", project.id), 3)
    samples = timed(lambda: instance.call(TaskList(project=project.id)), 100)
    report("task.list with 100 tasks, p95", 1000 * percentile(samples, 0.95), "ms", at_most=50)
    report("`talkak task list`, which looks at all their files, median", statistics.median(fresh), "s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("check")
    options = parser.parse_args()
    with scratch_instance() as instance:
        time_landing(instance.up(), options.folder, options.check)
        time_list(instance, options.folder)


if __name__ == "__main__":
    main()
