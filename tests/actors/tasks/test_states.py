"""A task's state follows its agent, its files and its base."""

import itertools

from talkak.proto.messages.record import Forget
from talkak.proto.messages.task_actions import TaskStart
from talkak.proto.messages.tasks import CollisionList, TaskList, TasksChanged
from talkak.proto.messages.workspace import PaneClose
from tests.support.hooked_pane import HookedPane
from tests.support.waiting import PATIENCE


def test_a_task_that_was_merged_with_git_is_merged_and_one_that_only_followed_is_not(repo):
    folders = {name: repo.task(name)[1] for name in ("forward", "squashed", "follower", "dropped")}
    assert set(repo.states().values()) == {"waiting"}
    for name in ("forward", "squashed", "dropped"):
        repo.commit(folders[name], {name: "x\n"})
    repo.sh("git merge forward; git merge --squash squashed; git commit -m Squash")
    repo.sh("git merge main", folders["follower"])
    repo.sh("git reset --hard main", folders["dropped"])
    assert repo.states() == {"forward": "merged", "squashed": "merged", "follower": "waiting", "dropped": "waiting"}
    repo.commit(repo.root, {"squashed": "rewritten\n"})
    (folders["forward"] / "more").touch()
    assert [repo.states()[name] for name in ("forward", "squashed")] == ["ready", "merged"]
    repo.sh("git reset --hard HEAD~2")
    assert repo.states()["squashed"] == "ready"


def test_a_conflict_with_the_base_is_announced_and_looking_changes_nothing(talkak, repo):
    repo.commit(repo.root, {".gitattributes": "README.md merge=spy filter=spy\n"})
    for key in ("merge.spy.driver", "filter.spy.clean"):
        repo.git("config", key, f"touch {repo.root}/.git/ran; cat")
    pane, folder = repo.task("work")
    repo.sh("echo theirs > poem.txt; echo theirs > README.md", folder)
    repo.sh(
        "echo ours > poem.txt; echo ours > README.md; git commit -am Ours; git branch later; git reset --hard HEAD~"
    )
    (repo.root / ".git/ran").unlink()
    assert repo.states() == {"work": "ready"}
    objects = repo.git("count-objects")
    repo.git("update-ref", "refs/heads/main", "later")
    for found in talkak.client.snapshots(TaskList(project=repo.project.id), TasksChanged, PATIENCE):
        if found.tasks[0].state == "failed":
            break
    assert (found.tasks[0].conflicts, found.tasks[0].reason) == (["poem.txt"], "It conflicts with main in poem.txt.")
    assert [(c.panes, c.base) for c in talkak.call(CollisionList()).collisions] == [([pane], "main")]
    assert (repo.git("count-objects"), (repo.root / ".git/ran").exists()) == (objects, False)


def test_collisions_name_only_the_pairs_that_conflict(talkak, repo):
    panes = {}
    for name, line in zip("abcd", (1, 10, 20, 20), strict=True):
        panes[name], folder = repo.task(name)
        repo.sh(f"sed -i '{line}s/line/{name}/' poem.txt", folder)
    [found] = talkak.call(CollisionList()).collisions
    assert (found.panes, found.pairs) == (sorted(panes.values()), [tuple(sorted([panes["c"], panes["d"]]))])
    said = talkak.run("collisions", cwd=repo.root).stdout
    assert any(f"will conflict: {one} with {other}\n" in said for one, other in itertools.permutations("cd"))


def test_review_follows_an_agent_into_its_own_worktree_and_back(talkak, repo):
    agent = HookedPane(talkak, repo.project)
    agent.turn("git worktree add -q ../side -b side && cd ../side && echo new > new.txt", "git status")
    review = talkak.json("review", agent.pane)
    assert (review["branch"], [file["path"] for file in review["files"]]) == ("side", ["new.txt"])
    agent.prompt()
    agent.write("here.txt", "x")
    assert talkak.json("review", agent.pane)["branch"] == "main"


def test_a_name_or_a_start_of_an_id_is_a_pane(talkak, repo):
    pane, folder = repo.task("named/work")
    (folder / "a.txt").touch()
    for name in ("named/work", pane[:7]):
        assert talkak.json("pane", "explain", name)["pane"] == pane
    talkak.pane(repo.project, "cat")
    assert "fits several panes" in talkak.fails("pane", "close", "p")
    talkak.call(PaneClose(pane=pane))
    assert [file["path"] for file in talkak.json("review", "named/work")["files"]] == ["a.txt"]
    assert "has no pane" in talkak.fails("pane", "read", "named/work")


def test_forget_erases_the_prompts_of_open_and_removed_tasks(talkak, repo):
    for name in ("open", "removed"):
        talkak.call(TaskStart(project=repo.project.id, name=name, agent="none", prompt="Acquire Zebracorp"))
    repo.remove("removed")
    talkak.call(Forget(project=repo.project.id))
    assert repo.listed()["open"].title == "open"
    assert not [file for file in talkak.home.store("tasks").iterdir() if b"Zebracorp" in file.read_bytes()]
