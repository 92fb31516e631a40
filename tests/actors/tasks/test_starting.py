"""`task new`, and what a new worktree gets."""

import sys
import urllib.request
from pathlib import Path

import pytest

from talkak.actors.tasks.life.naming import name_of, title_of
from talkak.proto.errors import TalkakError
from talkak.proto.messages.task_actions import MAX_PROMPT_CHARACTERS, TaskSetUp, TaskStart
from tests.support.waiting import eventually

TOKEN = "ghp_" + "x7Kq2Lm9Zp4Rt6Vw8Yb3Nc5Df1Gh0JsAe2Uo"


def start(repo, **fields):
    return repo.talkak.call(TaskStart(project=repo.project.id, **{"agent": "none"} | fields))


@pytest.mark.parametrize(
    ("prompt", "title", "name"),
    [
        ("Please fix the cart's total. It is off.", "Please fix the cart's total", "fix-carts-total"),
        ("\n# Bump to v1.2.3, e.g. in setup.py\nMore", "Bump to v1.2.3, e.g. in setup.py", "bump-v1-2-3-e"),
        ("- [ ] 장바구니 합계 고치기", "장바구니 합계 고치기", "장바구니-합계-고치기"),
        ("--force $(rm x) \x1b[31m", "--force $(rm x) [31m", "force-rm-x-31m"),
        ("Fix", "Fix", "fix-2"),
        ("🎉", "", "task"),
        ("x" * 500, "x" * 71 + "…", "x" * 40),
    ],
)
def test_a_prompt_gives_a_title_and_a_name(prompt, title, name):
    assert (title_of(prompt), name_of(title_of(prompt), ["Fix/old"])) == (title, name)


def test_a_prompt_is_all_it_needs_and_flags_go_to_the_agent(talkak, repo):
    prompt = f"Use {TOKEN} to deploy\n" + "한" * (MAX_PROMPT_CHARACTERS - 100)
    task = talkak.json("task", "new", "-", "--", "--model", "opus", stdin=prompt, cwd=repo.root)
    assert (task["name"], task["state"], task["agent"], TOKEN in str(task)) == (
        "use-deploy",
        "working",
        "claude",
        False,
    )
    started = eventually(lambda: talkak.processes("Use ghp_", argument="opus"))
    assert started[-1].cmdline()[-1] == prompt
    assert "There is no agent 'gpt'" in talkak.fails("task", "new", "x", "--agent", "gpt", cwd=repo.root)


def test_it_goes_on_with_a_remote_or_a_local_branch_and_takes_a_base(talkak, repo):
    bare = repo.add_remote()
    new = "git update-ref refs/heads/{} $(git commit-tree -p main -m {} main^{{tree}})"
    repo.sh("; ".join(new.format(name, name) for name in ("mate/feature", "dev", "main")), bare)
    repo.sh("git fetch origin; git branch mine")
    repo.sh(new.format("unfetched", "unfetched"), bare)

    def tip(path):
        return repo.git("log", "-1", "--format=%s", at=path)

    assert tip(talkak.json("pane", "new", "-p", repo.project.id, "--worktree", "mate/feature")["cwd"]) == "mate/feature"
    assert repo.git("rev-parse", "--abbrev-ref", "mate/feature@{upstream}") == "origin/mate/feature"
    assert tip(start(repo, branch="origin/unfetched").path) == "unfetched"
    on_dev, newest, behind = (
        start(repo, base="dev"),
        start(repo, base="origin/main"),
        start(repo, name="n", branch="mine"),
    )
    assert [(task.base, tip(task.path)) for task in (on_dev, newest)] == [("dev", "dev"), ("main", "main")]
    assert "main is 1 commit behind origin/main" in behind.notices[0].text
    assert (repo.remove("n").branch_kept, bool(repo.git("branch", "--list", "mine"))) == (True, True)
    before = repo.state()
    for fields, cause in [
        ({"branch": "nope"}, "no branch 'nope'"),
        ({"base": "--all"}, "no branch '--all'"),
        ({"branch": "main"}, "is checked out in"),
        ({"branch": "dev", "base": "dev"}, "its own base"),
    ]:
        with pytest.raises(TalkakError, match=cause):
            start(repo, **fields)
    assert repo.state() == before


def test_it_says_what_the_worktree_lacks_and_one_command_fixes_that(talkak, repo):
    repo.commit(repo.root, {"package-lock.json": "{}", "api/app.py": ""})
    repo.sh("echo A=1 > .env; echo B=1 > api/.env; printf missing > .worktreeinclude")
    said = talkak.run("task", "new", "One", "--agent", "none", cwd=repo.root).stdout
    assert all(text in said for text in ("ignored .env, api/.env", "matches no ignored file", "--command 'npm ci'"))
    task = repo.listed()["one"]
    talkak.call(TaskSetUp(project=repo.project.id, setup="exit 3", include=task.notices[0].include))
    assert (Path(task.path, "api/.env").read_text(), repo.listed()["one"].notices) == ("B=1\n", [])
    second = start(repo, prompt="Two")
    assert (second.notices, Path(second.path, ".env").exists()) == ([], True)
    eventually(lambda: "set-up command failed" in repo.listed()["two"].reason)
    talkak.run("pane", "keys", "two", "Enter")
    eventually(lambda: "set-up command failed" not in repo.listed()["two"].reason)


def test_each_task_has_its_ports_and_its_server(talkak, repo):
    tasks = [start(repo, name=name) for name in ("one", "two")]
    assert "no `run` command" in talkak.fails("task", "run", "one", "-p", repo.project.id)
    repo.settings(tasks={"run": f"exec {sys.executable} -m http.server --bind 127.0.0.1 0"})
    assert abs(tasks[0].port - tasks[1].port) >= 10
    for task in tasks:
        Path(task.path, "who").write_text(task.name)
        server = talkak.json("task", "run", task.name, "-p", repo.project.id)
        with urllib.request.urlopen(f"{server['url']}/who") as page:
            assert page.read().decode() == task.name
        assert talkak.json("task", "run", task.name, "-p", repo.project.id) == server
        assert repo.listed()[task.name].url == server["url"]
    repo.settings(tasks={"run": "echo on $TALKAK_PORT; exit 1"})
    talkak.run("pane", "keys", server["pane"], "C-c")
    talkak.wait_for_state(server["pane"], "exited")
    assert "has ended" in talkak.fails("task", "run", "two", "-p", repo.project.id)
    talkak.wait_for_text(server["pane"], f"on {tasks[1].port}")


@pytest.mark.parametrize(
    ("start_using", "stored"),
    [
        ("git lfs install --local; git lfs track '*.dat'", "version https://git-lfs"),
        ("git-crypt init; echo '*.dat filter=git-crypt diff=git-crypt' > .gitattributes", "\0GITCRYPT"),
    ],
    ids=["lfs", "crypt"],
)
def test_filtered_files_are_readable_in_a_task_and_in_the_check(repo, start_using, stored):
    repo.sh(f"{start_using}; echo plain > a.dat; echo plain > b.dat; git add .; git commit -m Data")
    repo.settings(checks={"command": "grep -x plain a.dat && grep -x edited b.dat"})
    task = start(repo, name="work")
    assert (Path(task.path, "a.dat").read_text(), task.files) == ("plain\n", 0)
    Path(task.path, "b.dat").write_text("edited\n")
    repo.sh("touch -d '-5 seconds' b.dat", task.path)  # a merge does not follow an edit within its second
    assert repo.merge().check == "passed"
    assert repo.sh("git cat-file blob main:b.dat | head -c 9") == stored[:9]
    assert ((repo.root / "b.dat").read_text(), repo.states()) == ("edited\n", {"work": "merged"})
    repo.remove()
    assert (repo.root / ".git/git-crypt/keys").is_dir() == ("crypt" in start_using)
