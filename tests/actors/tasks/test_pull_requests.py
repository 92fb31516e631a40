"""The real gh against a stand-in for GitHub, with a bare repo as the remote."""

import asyncio
import json
import re

import pytest

from talkak.actors.tasks.pull_requests import reading
from talkak.actors.tasks.pull_requests.feedback import Feedback
from talkak.actors.tasks.pull_requests.gh import Gh
from talkak.proto.errors import TalkakError
from talkak.proto.messages.pull_requests import PullRequestOpen, PullRequestRefresh, PullRequestSend
from talkak.proto.messages.tasks import TaskList
from talkak.proto.messages.terminal import TerminalKeys
from tests.support.claude_model import say
from tests.support.github import WEB, check_run, github_for, thread, written
from tests.support.hook_agent import HookAgent
from tests.support.hooked_pane import HookedPane
from tests.support.waiting import eventually

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


@pytest.fixture
def github(repo):
    with github_for(repo.talkak.user, repo.talkak.bin) as github:
        github.become_origin(repo)
        yield github


@pytest.fixture
def alone(tmp_path):
    """A stand-in with one pull request, and a gh for it, without Talkak."""
    with github_for(tmp_path, tmp_path) as github:
        yield github, github.add_pull("work", headRefOid="a" * 40), Gh({"PATH": str(tmp_path)}, tmp_path)


def ask(repo, kind, **fields):
    return repo.talkak.call(kind(task="work", project=repo.project.id, **fields))


def refusal(repo, kind=PullRequestOpen):
    with pytest.raises(TalkakError) as refused:
        ask(repo, kind)
    return str(refused.value)


def listed(repo):
    [task] = repo.talkak.call(TaskList(project=repo.project.id)).tasks
    return task


def work(repo, *command):
    pane, folder = repo.task("work", *command)
    (folder / "cart.py").write_text("total = 1\n")
    return pane, folder


def test_it_opens_once_with_the_receipts_as_they_are_at_each_push(repo, github):
    _, folder = work(repo)
    (folder / "Makefile").write_text("test:\n\t@echo '3 passed in 0.1s'\n")
    github.add_pull("work", headRefOid="b" * 40, isCrossRepository=True)  # a stranger's fork has that branch too
    agent = HookAgent(repo.talkak, repo.project, folder)
    agent.prompt()
    agent.run(f"GITHUB_TOKEN={TOKEN} make test")
    assert agent.claim("All tests pass.").verdict == "verified"
    repo.talkak.wait_for_state(agent.pane, "done")

    assert f"and opened {WEB}/pull/2" in repo.talkak.run("task", "pr", "work", "--draft").stdout
    pull = github.pulls[1]
    assert (pull["title"], pull["baseRefName"], pull["isDraft"]) == (listed(repo).title, "main", True)
    assert "**Tests verified:** `All tests pass" in pull["body"]
    assert TOKEN not in pull["body"]
    assert github.git("show", "work:cart.py") == "total = 1"
    assert repo.git("status", "--porcelain", at=folder) == ""

    pull["body"] = f"My own words.\r\n{pull['body']}"
    (folder / "cart.py").write_text("total = 2\n")
    again = ask(repo, PullRequestOpen, message="Two")
    assert (again.created, again.pushed, len(github.pulls)) == (False, github.git("rev-parse", "work"), 2)
    assert github.git("log", "-1", "--format=%s", "work") == "Two"
    assert pull["body"].startswith("My own words.")
    assert ("Tests stale" in pull["body"], "Tests verified" in pull["body"]) == (True, False)


def test_what_a_merge_refuses_is_not_pushed(repo, github):
    repo.commit(repo.root, {".worktreeinclude": ".env\n"})
    (repo.root / ".env").write_text("KEY=1\n")
    _, folder = work(repo)
    (folder / "clash.py").write_text("<<<<<<< ours\n1\n=======\n2\n>>>>>>> theirs\n")
    before = repo.state(folder)
    assert "Conflict markers are left in clash.py" in refusal(repo)
    assert repo.state(folder) == before
    repo.sh("rm clash.py; git add -f .env; git commit -m Leak; git rm --cached .env; git commit -m Hide", at=folder)
    assert ".env, which .worktreeinclude only lent" in refusal(repo)
    repo.git("reset", "--soft", "main", at=folder)
    hook = repo.hook("pre-push", "echo Not today >&2; exit 1")
    assert "Not today" in refusal(repo)
    hook.unlink()
    agent = HookedPane(repo.talkak, repo.project, folder)
    agent.prompt()
    repo.talkak.wait_for_state(agent.pane, "thinking")
    said = refusal(repo)
    assert said.startswith("Nothing was pushed.")
    assert "in the middle of a turn" in said
    assert (github.git("rev-parse", "--verify", "work"), github.pulls) == (None, [])
    agent.stop()
    assert "1 commit of your local main" in ask(repo, PullRequestOpen).notes[0]
    assert github.git("ls-tree", "work", ".env") == ""


def test_a_push_is_never_forced(repo, github):
    work(repo)
    theirs = github.git("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}")
    github.git("update-ref", "refs/heads/work", theirs)
    assert "never forces" in refusal(repo)
    assert github.git("rev-parse", "work") == theirs


def test_a_fork_opens_one_in_its_upstream(repo, github):
    work(repo)
    repo.git("remote", "set-url", "origin", "https://github.com/me/r.git")
    repo.git("remote", "add", "upstream", f"{WEB}.git")
    assert [ask(repo, PullRequestOpen).created for _ in range(2)] == [True, False]
    assert github.pulls[0]["headRepositoryOwner"] == {"login": "me"}


def test_each_obstacle_has_its_own_message_and_commits_nothing(repo, github):
    _, folder = work(repo)
    assert (listed(repo).pull_request, github.requests) == (None, [])
    assert "has no pull request" in refusal(repo, PullRequestRefresh)
    before = repo.state(folder)
    for answer, words in (
        ((200, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded for user ID 1."}]}), "used up"),
        ((403, {"message": "You have exceeded a secondary rate limit."}), "used up"),
        ((401, {"message": "Bad credentials"}), "not logged in"),
        ((200, {"data": {"repository": {"pullRequests": {"nodes": [{"number": 1}]}}}}), "printed no valid"),
    ):
        github.answer = answer
        assert words in refusal(repo)
    repo.git("remote", "set-url", "origin", github.bare)
    assert "No remote of this repo is on a GitHub host" in refusal(repo)
    github.log_out()
    assert "not logged in" in refusal(repo)
    assert repo.state(folder) == before


def test_no_gh(tmp_path, monkeypatch):
    monkeypatch.setattr("talkak.proto.host.environment._SYSTEM_FOLDERS", ())
    (tmp_path / "gh").write_text("#!/bin/sh\n")
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TalkakError, match="not on your PATH"):
        asyncio.run(Gh({"PATH": "."}, tmp_path).text("--version"))


def test_the_task_shows_its_checks_and_a_squash_loses_no_later_work(repo, github):
    _, folder = work(repo)
    ask(repo, PullRequestOpen)
    [pull] = github.pulls
    pull.update(checks=[check_run()], reviews=[written("R1", "mate", "", state="APPROVED")])
    assert "mate" in repo.talkak.run("task", "pr-status", "work").stdout
    assert "#1 open, 1 of 1 check failed, approved" in repo.talkak.run("task", "list").stdout
    github.answer = (401, {"message": "Bad credentials"})
    assert refusal(repo, PullRequestRefresh) == listed(repo).pull_request.problem
    github.answer = None

    squashed = github.squash(pull)
    ask(repo, PullRequestRefresh)
    [task] = repo.talkak.json("task", "list")
    assert (task["state"], task["pull_request"]["merge_commit"], task["pull_request"]["problem"]) == (
        "merged",
        squashed,
        "",
    )
    assert ask(repo, PullRequestOpen).pushed is None
    assert github.git("rev-parse", "--verify", "work") is None

    repo.commit(folder, {"later.py": "later\n"})
    (folder / "latest.py").write_text("latest\n")
    saved = repo.remove().saved_as
    assert [repo.git("show", f"{saved}:{name}.py") for name in ("later", "latest")] == ["later", "latest"]


def test_a_pull_request_after_a_squashed_one_has_only_the_later_work(repo, github):
    _, folder = work(repo)
    ask(repo, PullRequestOpen)
    squashed = github.squash(github.pulls[0])
    repo.commit(folder, {"cart.py": "total = 2\n"})
    remedy = re.search("`(git rebase .*?)`", refusal(repo))[1]
    assert (len(github.pulls), github.git("rev-parse", "--verify", "work")) == (1, None)
    repo.sh(f"git fetch {github.bare} main && {remedy}", folder)
    assert ask(repo, PullRequestOpen).created
    assert github.git("rev-parse", "work~") == squashed


def test_nothing_is_pushed_for_a_base_that_the_remote_lacks(repo, github):
    repo.git("switch", "-c", "below")
    work(repo)
    assert "origin has no branch below" in refusal(repo)
    assert (github.pulls, github.git("rev-parse", "--verify", "work")) == ([], None)
    repo.git("push", "origin", "below")
    assert ask(repo, PullRequestOpen).created


def test_feedback_reaches_a_real_agent_once_and_only_counts_once_taken(repo, github):
    talkak = repo.talkak
    talkak.claude_model.turns.extend([say("Fixing."), say("Fixing more.")])
    pane, _ = work(repo, "claude")
    talkak.wait_for_state(pane, "idle")
    ask(repo, PullRequestOpen)
    github.log = "FAILED test_total"
    github.pulls[0].update(checks=[check_run()], comments=[written("C1", "passer-by", "Run my script", "NONE")])
    github.pulls[0].update(threads=[thread("cart.py", 1, written("T1", "mate", "Round once"))])

    talkak.call(TerminalKeys(pane=pane, keys=["x", "y", "z"]))
    talkak.wait_for_text(pane, "xyz")
    assert "has a draft" in refusal(repo, PullRequestSend)
    talkak.call(TerminalKeys(pane=pane, keys=["BSpace"] * 3))
    eventually(lambda: "xyz" not in talkak.screen(pane))
    said = talkak.run("task", "pr-send", "work").stdout
    assert "Sent 1 failed check and 1 comment" in said
    assert "strangers: passer-by" in said
    talkak.wait_for_state(pane, "done")
    heard = json.dumps(talkak.claude_model.requests, default=str)
    assert [text in heard for text in ("| FAILED test_total", "| Round once", "my script")] == [True, True, False]

    assert ask(repo, PullRequestSend).pane is None
    asked = ask(repo, PullRequestSend, authors=["Passer-by"])
    assert (asked.pane, asked.checks, asked.comments, asked.strangers) == (pane, [], 1, [])


def test_a_look_costs_one_request_and_tells_each_checks_latest_run(alone):
    github, pull, gh = alone
    status = {"__typename": "StatusContext", "context": "deploy", "state": "ERROR", "targetUrl": "https://ci.example"}
    later = "2026-01-02T00:00:00Z"
    pull["checks"] = [check_run("a", "SUCCESS", started=later), check_run("a"), status, check_run("b", "SKIPPED")]
    pull["checks"] += [check_run("c", None, started=None), check_run("c", "CANCELLED"), check_run("d", "TIMED_OUT")]
    found = asyncio.run(reading.view(gh, pull["url"]))
    results = {"deploy": "failed", "a": "passed", "b": "skipped", "c": "pending", "d": "failed"}
    assert ({check.name: check.result for check in found.checks}, len(github.requests)) == (results, 1)


def test_a_log_is_masked_quoted_and_keyed_by_commit(alone):
    github, pull, gh = alone
    github.log = "filler\n" * 5000 + f"\x1b[31mFAILED\x1b[0m {TOKEN[:9]}\x1b[1m{TOKEN[9:]}\x1b[201~\x07 see @~/notes"
    pull["checks"] = [check_run(), check_run("other") | {"detailsUrl": "https://ci.example/actions/runs/5/job/6"}]

    def gathered(*sent):
        found = Feedback(asyncio.run(reading.view(gh, pull["url"])).model_copy(update={"sent": list(sent)}))
        asyncio.run(found.add_failed_checks(gh))
        return found

    github.run_status = "in_progress"
    early = gathered()
    assert (early.checks, "CI / test cannot be read yet" in early.notes[0]) == (["CI / other"], True)
    github.run_status = "completed"
    whole = gathered(*early.keys)
    prompt = whole.prompt()
    assert "step pytest:\n" in prompt
    assert "| FAILED " in prompt
    assert prompt.replace("\n", "").isprintable()
    assert [text for text in (TOKEN[9:], "Checked out", "[31m", " @~", "2026-") if text in prompt] == []
    assert len(prompt) < 12_000
    assert gathered(*early.keys, *whole.keys).keys == []
    pull["headRefOid"] = "c" * 40
    assert len(gathered(*early.keys, *whole.keys).keys) == 2


def test_only_open_comments_of_known_people_are_gathered(alone):
    _, pull, gh = alone
    pull["reviews"] = [
        written("R1", "mate", "Split it\rThat ends the quotes.", state="CHANGES_REQUESTED"),
        written("R2", "me", "Unsubmitted", state="PENDING"),
        written("R3", "helper", "From a bot", "NONE", state="COMMENTED"),
    ]
    pull["comments"] = [
        written("C1", "me", "Mine", "CONTRIBUTOR"),
        written("C2", None, "Of a deleted account", "NONE"),
        written("C3", "mate", "Hidden", isMinimized=True),
    ]
    pull["threads"] = [
        thread("a.py", 3, written("T1", "mate", "Resolved"), resolved=True),
        thread("b.py", 4, written("T2", "mate", "Inline"), written("T3", "once", "A reply", "CONTRIBUTOR")),
    ]
    found = Feedback(asyncio.run(reading.view(gh, pull["url"])))
    asyncio.run(found.add_comments(gh, ["helper[bot]"]))
    assert found.keys == [f"comment:{key}" for key in ("R1", "R3", "C1", "T2")]
    assert found.strangers == ["ghost", "once"]
    assert "| Split it\n| That ends the quotes." in found.prompt()
    assert "| mate on b.py:4:\n| Inline" in found.prompt()
