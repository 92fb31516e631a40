import json

from talkak.proto.messages.actor import Check
from talkak.proto.messages.tasks import TaskList
from talkak.proto.messages.workspace import ProjectAdd


def listed(talkak):
    return {task.name: (task.base, task.repo) for task in talkak.call(TaskList()).tasks}


def findings(talkak, about):
    found = talkak.call(Check(), to="tasks").findings
    return " ".join(f"{finding.detail} {finding.remedy}" for finding in found if str(about) in finding.detail)


def test_tasks_return_with_their_project(talkak, repo):
    repo.git("switch", "-c", "develop")
    _, folder = repo.task("fix/cart")
    _, unnoted = repo.task("unnoted")
    start = repo.git("rev-parse", "HEAD")
    repo.git("switch", "main")
    assert (
        "(fix/cart, unnoted) stay on disk" in talkak.run("project", "remove", repo.project.id, "--close-panes").stdout
    )
    assert "belongs to no project" in findings(talkak, folder)
    (repo.root / ".git/worktrees/unnoted/talkak-task.json").unlink()
    talkak.call(ProjectAdd(folder=str(repo.root)))
    assert listed(talkak) == {"fix/cart": ("develop", str(repo.root)), "unnoted": (start, str(repo.root))}
    assert findings(talkak, folder) == findings(talkak, unnoted) == ""


def test_a_task_that_a_restored_backup_lacks_is_listed(own_repo):
    talkak, backup = own_repo.talkak, own_repo.talkak.root / "backup.tar"
    talkak.run("backup", backup)
    (own_repo.task("work")[1] / "a.txt").write_text("a\n")
    talkak.run("restore", backup)
    assert listed(talkak) == {"work": ("main", str(own_repo.root))}
    assert own_repo.merge().commit


def test_a_moved_project_is_named_and_its_tasks_follow_it(talkak, repo):
    repo.add_submodule()
    pane, folder = repo.task("work")
    plain = talkak.pane(repo.project, "cat")
    (folder / "a.txt").write_text("a\n")
    moved = repo.root.rename(f"{repo.root}-moved")
    for command in (["review", pane], ["task", "merge", "work"], ["task", "remove", "work", "--close-panes"]):
        assert f"still in {folder}, but its repo is no longer at {repo.root}" in talkak.fails(*command)
    for command in (["review", plain], ["pane", "new", "-p", repo.project.id, "--worktree", "more"]):
        assert f"{repo.root} of {repo.project.name} is missing" in talkak.fails(*command)
    assert all("talkak project add" in findings(talkak, about) for about in (repo.root, folder))

    talkak.call(ProjectAdd(folder=str(moved)))
    assert listed(talkak) == {"work": ("main", str(moved))}
    assert json.loads(talkak.run("task", "merge", "work", "--json").stdout)["commit"]
    assert (moved / "a.txt").exists()
    talkak.run("task", "remove", "work", "--close-panes")
