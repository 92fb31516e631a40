import shlex
import shutil

import pytest

from talkak.proto.errors import Refused
from talkak.proto.messages.status import PaneSend
from talkak.proto.messages.workspace import PaneNew
from tests.support.agents import FLAGS, Agent
from tests.support.waiting import eventually


def test_untracked_private_files_are_refused_until_they_are_added(repo):
    repo.sh("echo .env > .worktreeinclude; echo KEY > .env")
    _, folder = repo.task("work")
    repo.commit(repo.root, {"data/.gitignore": "*.db\n"})
    repo.sh("mkdir data; echo x > data/dev.db; mv .env env.bak", folder)
    assert "The base ignores data/dev.db" in repo.refusal(folder)
    repo.git("add", "data", at=folder)
    assert "copied or moved to env.bak" in repo.refusal(folder)
    (folder / "env.bak").unlink()
    assert repo.merge().commit


def test_merge_hooks_run_in_a_whole_copy_that_leads_nowhere(repo):
    repo.add_submodule()
    repo.sh("mkdir build; echo mine > build/app; ln -s $PWD/build/app build/link")
    _, folder = repo.task("work")
    repo.commit(repo.root, {"meanwhile.txt": "x\n"})
    (folder / "a.txt").write_text("a\n")
    repo.hook("pre-merge-commit", "echo hook > build/app; echo hook > build/link; exit 1")
    assert "pre-merge-commit" in repo.refusal(folder)
    assert (repo.root / "build/app").read_text() == "mine\n"
    repo.hook("pre-merge-commit", "cat lib/README.md build/app && ! git ls-files -o --exclude-standard | grep .")
    assert repo.merge().commit


def test_a_refusal_by_a_hook_names_the_remedy(talkak, repo):
    pane, folder = repo.task("work")
    (folder / "a.txt").write_text("a\n")
    repo.hook("lint", "true", "build")
    hook = repo.hook("pre-commit", "build/lint")
    assert "lacks your checkout's ignored build" in repo.refusal(folder)
    hook.unlink()
    repo.hook("commit-msg", 'grep -q ^feat: "$1"')
    assert "-m TEXT" in repo.refusal(folder)
    talkak.run("task", "merge", pane, "-m", "feat: a")
    assert repo.git("log", "-1", "--format=%s") == "feat: a"


def test_files_that_are_being_written_stop_a_merge_and_a_server_does_not(repo):
    script = "exec 3> half; echo a >&3; until [ -e .env ]; do sleep 0.02; done; exec 3>&-; touch done; exec sleep 600"
    _, folder = repo.task("work", "sh", "-c", script)
    eventually(lambda: (folder / "half").exists() and (folder / "half").read_text())
    assert "still writing half" in repo.refusal(folder)
    (folder / ".env").touch()
    eventually((folder / "done").exists)
    hook = repo.hook("post-commit", "echo b >> half")
    assert "changed half in the task during the merge" in repo.refusal(folder)
    hook.unlink()
    assert any(name.startswith("sleep") for name in repo.merge().still_running)


def test_removal_keeps_a_nested_worktrees_commits_and_what_was_staged(repo):
    _, folder = repo.task("work")
    repo.sh("git worktree add --detach build/in; cd build/in; echo c > c; git add c; git commit -m In", folder)
    assert repo.git("show", f"{repo.remove().also_saved[0]}:c") == "c"
    _, folder = repo.task("gone")
    repo.sh("echo s > s; git add s", folder)
    shutil.rmtree(folder)
    assert repo.git("show", f"{repo.remove('gone').saved_as}:s") == "s"


def test_no_task_begins_during_a_rebase(repo):
    repo.sh("git rebase --exec false HEAD~1")
    with pytest.raises(Refused, match="git rebase --continue"):
        repo.task("work")


def test_a_task_can_follow_a_merged_submodule_bump(repo):
    repo.add_submodule()
    _, folder = repo.task("work")
    repo.sh("git switch -c n; echo n > n; git add n; git commit -m N; git push origin n", folder / "lib")
    repo.merge()
    assert (repo.task("next")[1] / "lib/n").exists()


def test_no_task_is_removed_under_an_agent_from_another_pane(talkak, repo):
    _, folder = repo.task("work")
    pane = talkak.call(PaneNew(project=repo.project.id, cwd=str(repo.root)))
    talkak.call(
        PaneSend(pane=pane.id, text=f"cd {shlex.quote(str(folder))} && {shlex.join(['claude', *FLAGS['claude']])}")
    )
    Agent(talkak, "claude", repo.project, pane.id).await_prompt()
    with pytest.raises(Refused, match=f"The agent in {pane.id}"):
        repo.remove()
    assert folder.is_dir()
