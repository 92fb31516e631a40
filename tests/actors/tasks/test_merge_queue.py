"""A base moves only to a commit that has passed the check."""

import signal
import subprocess

import pytest

from talkak.proto.errors import Refused
from talkak.proto.messages.merges import MergePreviewGet, MergeRun
from talkak.proto.messages.tasks import ReviewGet
from tests.support.children import spawn
from tests.support.hook_agent import HookAgent
from tests.support.waiting import eventually

# It fails on a file named bad, and on the files left and right together.
FAULTS = """if [ -e bad ] || { [ -e left ] && [ -e right ]; }; then
    echo FAILED test_sides; echo '1 failed in 0.1s'; exit 1
fi"""


class Queue:
    def __init__(self, repo, script=FAULTS, **tables):
        self.repo, self.log, self.folders = repo, repo.root / ".git/checked", {}
        line = f"git rev-parse HEAD >> {self.log}\n{script}\necho '3 passed in 0.1s'"
        repo.settings(checks={"command": str(repo.hook("check", line, ".git"))}, **tables)

    def tasks(self, *names):
        """Each adds the file of its name."""
        for name in names:
            self.folders[name] = self.repo.task(name)[1]
            (self.folders[name] / name).write_text(f"{name}\n")
        return names

    def merge(self, *names, **options):
        request = MergeRun(project=self.repo.project.id, tasks=list(names), **options)
        return {merge.task: merge for merge in self.repo.talkak.call(request).merges}

    def outcomes(self, *names, **options):
        return {name: merge.outcome for name, merge in self.merge(*names, **options).items()}

    def checked(self):
        return self.log.read_text().split() if self.log.exists() else []

    def tips(self):
        """Every commit that main has been moved to by a merge."""
        return [
            line[:40] for line in self.repo.git("reflog", "--format=%H %gs", "main").splitlines() if "merge" in line
        ]

    def held(self, *names):
        """Starts the command, and returns once its check waits."""
        talkak, runs = self.repo.talkak, len(self.checked())
        command = [talkak.command, "task", "merge", "-p", self.repo.project.id, *names]
        running = spawn(command, env=talkak.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        eventually(lambda: len(self.checked()) > runs)
        return running


def waiting_queue(repo):
    go = repo.root / ".git/go"
    return Queue(repo, f"until [ -e {go} ]; do sleep 0.02; done\n{FAULTS}"), go


def test_good_tasks_cost_one_run_in_a_clean_worktree_and_land_on_that_very_commit(talkak, repo):
    script = 'test -e set-up && test -e .env && test ! -e build/local && test "$TALKAK_PORT" -gt 0 || exit 1'
    queue, bare = (
        Queue(
            repo, script, tasks={"setup": "touch set-up; echo set-up >> $(git rev-parse --git-common-dir)/info/exclude"}
        ),
        repo.add_remote(),
    )
    repo.sh("mkdir build; touch build/local .env; echo .env > .worktreeinclude")
    names = queue.tasks("a", "b", "c", "d")
    eventually(lambda: all((folder / "set-up").exists() for folder in queue.folders.values()))
    said = talkak.run("task", "merge", *names, "--push").stdout
    assert (
        queue.checked() == queue.tips() == [repo.git("rev-parse", "main")] == [repo.git("rev-parse", "main", at=bare)]
    )
    assert "The check passed (3 passed" in said
    assert "Pushed main to origin." in said
    assert repo.states() == dict.fromkeys(names, "merged")
    assert (repo.listed()["c"].files, repo.git("worktree", "list").count("\n")) == (1, 4)


def test_the_tasks_at_fault_fail_with_the_output_and_the_others_land(talkak, repo):
    queue = Queue(repo)
    names = queue.tasks("a", "left", "bad", "b", "right", "c")
    done = talkak.run("task", "merge", *names, check=False)
    assert (done.returncode, "Not merged: bad, right." in done.stderr, "| FAILED test_sides" in done.stdout) == (
        1,
        True,
        True,
    )
    assert repo.states() == dict.fromkeys(("a", "left", "b", "c"), "merged") | {"bad": "failed", "right": "failed"}
    assert set(queue.tips()) <= set(queue.checked())
    assert "FAILED test_sides" in repo.listed()["right"].output
    assert repo.git("status", "--porcelain", at=queue.folders["bad"]) == "?? bad"
    (queue.folders["bad"] / "bad").rename(queue.folders["bad"] / "good")
    assert repo.states()["bad"] == "ready"


def test_a_base_that_fails_by_itself_blames_nobody_and_takes_its_repair(repo):
    queue = Queue(repo)
    repo.commit(repo.root, {"bad": ""})
    merges = queue.merge(*queue.tasks("a", "b"))
    assert {merge.outcome for merge in merges.values()} == {"base_fails"}
    assert (repo.states(), queue.tips()) == ({"a": "ready", "b": "ready"}, [])
    (repo.task("repair")[1] / "bad").unlink()
    assert set(queue.outcomes("a", "repair").values()) == {"merged"}


@pytest.mark.parametrize(
    "fault", ["exit 127", "echo 'no tests ran in 0.01s'; exit 0", "sleep 60", "kill -9 $$"], ids=lambda text: text[:8]
)
def test_what_is_no_pass_moves_nothing(repo, fault):
    queue = Queue(repo, f"if [ -e a ]; then {fault}; fi")
    if fault == "sleep 60":
        repo.settings(checks={"command": fault, "timeout_seconds": 0.5})
    assert not queue.merge(*queue.tasks("a"))["a"].commit
    assert queue.tips() == []


def test_a_retry_is_recorded(repo):
    once = repo.root / ".git/once"
    queue = Queue(repo, f"[ -e {once} ] || {{ touch {once}; echo '1 failed in 0.1s'; exit 1; }}")
    merge = queue.merge(*queue.tasks("a"))["a"]
    assert (merge.outcome, "passed only on a retry" in merge.retried) == ("merged", True)
    assert merge.retried in repo.listed()["a"].reason


def test_of_two_that_conflict_the_first_lands_and_no_check_means_unchecked(repo):
    for name in ("a", "b", "c"):
        (repo.task(name)[1] / ("c" if name == "c" else "same")).write_text(name)
    merges = repo.talkak.call(MergeRun(project=repo.project.id, tasks=["a", "b", "c"])).merges
    assert [(merge.outcome, merge.conflicts) for merge in merges] == [
        ("merged", []),
        ("conflict", ["same"]),
        ("merged", []),
    ]
    assert (merges[0].check, "unchecked" in merges[0].reason) == ("unchecked", True)
    assert repo.states() == {"a": "merged", "b": "failed", "c": "merged"}


def test_a_base_that_moves_during_the_check_is_checked_again(repo):
    queue, go = waiting_queue(repo)
    running = queue.held(*queue.tasks("left"))
    assert repo.states() == {"left": "merging"}
    with pytest.raises(Refused, match="being merged"):
        repo.remove("left")
    queue.tasks("other")
    repo.remove("other")
    repo.commit(repo.root, {"right": ""})
    go.touch()
    assert "and not with it" in running.communicate()[0]
    assert queue.tips() == []


def test_work_that_comes_during_the_check_is_not_merged_or_lost(repo):
    queue, go = waiting_queue(repo)
    running = queue.held(*queue.tasks("a", "b"))
    (queue.folders["a"] / "bad").touch()
    go.touch()
    assert "Not merged: a." in running.communicate()[0]
    assert (repo.states(), queue.tips()) == ({"a": "ready", "b": "merged"}, queue.checked()[-1:])
    assert repo.git("status", "--porcelain", at=queue.folders["a"]) == "?? a\n?? bad"


def test_an_interrupt_stops_the_check_and_changes_nothing(repo):
    queue, _ = waiting_queue(repo)
    queue.tasks("a")
    before = repo.state(), repo.state(queue.folders["a"])
    running = queue.held("a")
    running.send_signal(signal.SIGINT)
    assert "The merge was stopped." in running.communicate()[0]
    assert (repo.state(), repo.state(queue.folders["a"])) == before


@pytest.mark.parametrize("squash", ["--squash", "--no-squash"])
@pytest.mark.parametrize("step", ["check", "post-merge"])
def test_a_kill_neither_loses_a_task_nor_merges_it_twice(own_repo, step, squash):
    queue, go = waiting_queue(own_repo)
    held = own_repo.root / ".git/held"
    if step == "post-merge":
        queue = Queue(own_repo)
        own_repo.hook(step, f"touch {held}; until [ -e {go} ]; do sleep 0.02; done")
    running = queue.held(*queue.tasks("a", "b", "c"), squash)
    eventually(lambda: step == "check" or held.exists())
    own_repo.talkak.kill("tasks")
    go.touch()
    running.communicate()
    assert set(queue.outcomes("a", "b", "c").values()) == {"merged" if step == "check" else "refused"}
    assert own_repo.states() == dict.fromkeys("abc", "merged")
    assert queue.tips() == queue.checked()[-1:]
    assert own_repo.git("log", "--format=", "--name-only", "main", "--", *"abc").split().count("b") == 1
    assert [own_repo.git("status", "--porcelain", at=folder) for folder in queue.folders.values()] == [""] * 3


def test_a_squash_is_remembered_takes_the_title_and_lets_the_task_go_on(talkak, repo):
    task = talkak.json(
        "task", "new", "Round the total once. It is off by a cent.", "-p", repo.project.id, "--agent", "none"
    )
    repo.sh("echo 1 > cart; git add cart; git commit -m One; echo 2 > cart", task["path"])
    talkak.run("task", "merge", task["name"], "--squash")
    assert repo.git("log", "-2", "--format=%s").splitlines() == ["Round the total once", "Change"]
    repo.sh("echo 3 > cart; echo new > tax", task["path"])
    listed = repo.listed()[task["name"]]
    assert (listed.state, listed.conflicts, listed.added, listed.removed) == ("ready", [], 2, 1)
    assert talkak.json("task", "merge", task["name"], "-m", "Add tax")["squashed"]
    assert (repo.git("log", "-1", "--format=%s"), (repo.root / "cart").read_text()) == ("Add tax", "3\n")
    assert "merged as other commits" in talkak.run("task", "clean", "-p", repo.project.id).stdout
    assert (repo.listed(), repo.git("branch", "--format=%(refname:short)")) == ({}, "main")


def test_only_what_was_reviewed_is_merged_and_the_preview_warns(talkak, repo):
    queue = Queue(repo)
    repo.commit(repo.root, {"test_a.py": "def test_one():\n    pass\n"})
    queue.tasks("a")
    agent = HookAgent(talkak, repo.project, queue.folders["a"])
    agent.prompt()
    agent.run("rm test_a.py; printf '\\0a' > logo; printf 'test:\\n\\t@echo 1 failed in 0.1s; false' > Makefile")
    agent.run("make test")
    assert agent.claim("All tests pass.").verdict == "contradicted"
    talkak.wait_for_state(agent.pane, "done")
    seen = {file.path: file.digest for file in talkak.call(ReviewGet(pane="a", project=repo.project.id)).files}
    assert [text[:12] for text in talkak.call(MergePreviewGet(task="a", project=repo.project.id)).warnings][:2] == [
        "Contradicted",
        "test_a.py: T",
    ]
    (queue.folders["a"] / "logo").write_bytes(b"\0b")
    assert "has changed in logo" in queue.merge("a", reviewed={"a": seen})["a"].reason
    preview = talkak.call(MergePreviewGet(task="a", project=repo.project.id, reviewed=seen))
    assert "has changed in logo" in preview.warnings[-1]
    assert queue.outcomes("a", reviewed={"a": preview.reviewed}) == {"a": "merged"}


def test_a_refused_push_is_told_and_the_merge_stands(talkak, repo):
    queue, bare = Queue(repo), repo.add_remote()
    queue.tasks("a")
    repo.sh("git update-ref refs/heads/main $(git commit-tree -p main -m Theirs main^{tree})", bare)
    said = talkak.fails("task", "merge", "a", "-p", repo.project.id, "--push")
    assert "stands, but it was not pushed. origin has commits that main lacks." in said and "hint:" not in said
    assert repo.states() == {"a": "merged"}


def test_a_failure_advises_only_what_can_work_and_says_when_the_base_has_moved(talkak, repo):
    queue = Queue(repo)
    merge = ("task", "merge", *queue.tasks("bad"), "-p", repo.project.id)
    assert "task fix" not in talkak.fails(*merge)
    assert repo.listed()["bad"].reason.startswith("main passes its check without bad")
    agent = HookAgent(talkak, repo.project, queue.folders["bad"])
    agent.prompt()
    agent.claim("All tests pass.")
    talkak.wait_for_state(agent.pane, "done")
    assert "task fix bad" in talkak.fails(*merge)
    repo.commit(repo.root, {"later": ""})
    assert repo.listed()["bad"].reason.endswith("main has moved since.")
