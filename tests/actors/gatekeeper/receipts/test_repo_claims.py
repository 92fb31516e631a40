"""Claims of a commit or a push, against real repos."""

import pytest

from talkak.proto.messages.workspace import ProjectAdd
from tests.support.hook_agent import HookAgent

COMMIT = "git add . && git commit -m Tax"


@pytest.fixture
def agent(talkak):
    agent = HookAgent(talkak, talkak.project(git=True))
    remote = f"{agent.folder}.git"
    for step in (["init", "--bare", remote], ["remote", "add", "origin", remote], ["push", "-u", "origin", "HEAD"]):
        talkak.git(agent.folder, *step)
    talkak.git(agent.folder, "config", "alias.save", f"!{COMMIT}")
    agent.prompt()
    agent.write("tax.py", "RATE = 10\n")
    return agent


def judged(agent, reply):
    receipt = agent.claim(reply)
    agent.prompt()
    return receipt.verdict, receipt.bounced


def test_a_commit_by_any_means_is_verified_until_a_reset(talkak, agent):
    assert judged(agent, "Committed.") == ("unsupported", True)
    agent.run("git save >/dev/null")
    receipt, head = agent.claim("Committed."), talkak.git(agent.folder, "rev-parse", "HEAD")
    assert (receipt.verdict, receipt.commit) == ("verified", head[:7])
    (agent.folder / "tax.py").write_text("RATE = 9\n")
    assert agent.receipts()[0].verdict == "verified"

    assert agent.announced_after(lambda: talkak.git(agent.folder, "reset", "--soft", "HEAD~")).verdict == "stale"
    talkak.git(agent.folder, "reset", "--soft", head)
    assert agent.receipts()[0].verdict == "verified"
    talkak.git(agent.folder, "commit", "--amend", "-m", "Other words")
    assert agent.receipts()[0].verdict == "stale"


def test_success_that_the_repo_does_not_show_is_contradicted(agent):
    agent.run("git() { echo '[main 1a2b3c4] Tax'; }; git commit -am Tax")
    assert judged(agent, "Committed.") == ("contradicted", True)
    agent.run(COMMIT)
    agent.run("git push origin HEAD~:refs/heads/other")
    assert judged(agent, "Pushed.") == ("contradicted", True)


def test_named_hashes_and_the_files_of_the_session_are_looked_up(talkak, agent):
    agent.write("vat.py", "x = 1\n")
    agent.run("git add tax.py && git commit -m Tax")
    head = talkak.git(agent.folder, "rev-parse", "HEAD")
    receipt = agent.claim("Committed.")
    assert (receipt.verdict, receipt.bounced, receipt.changed) == ("unsupported", False, ["vat.py"])
    agent.prompt()
    assert judged(agent, f"Committed as {head}.") == ("verified", False)
    assert judged(agent, "Committed as 9f8e7d6.") == ("contradicted", True)
    agent.write("tax.py", "RATE = 9\n")
    assert judged(agent, "Committed.") == ("stale", True)


def test_a_push_is_read_from_the_remote_tracking_branches(talkak, agent):
    agent.run(COMMIT)
    assert judged(agent, "Pushed.") == ("unsupported", True)
    talkak.git(agent.folder, "push")
    assert agent.receipts()[0].verdict == "verified"
    assert judged(agent, "Pushed.") == ("verified", False)
    agent.run("git push; echo 1 >> tax.py; git commit -am More")
    assert judged(agent, "Pushed.") == ("stale", True)


def test_a_grant_inside_a_repo_is_read_too(talkak):
    (inner := talkak.folder(git=True) / "shop").mkdir()
    agent = HookAgent(talkak, talkak.call(ProjectAdd(folder=str(inner))))
    agent.prompt()
    agent.write("tax.py", "RATE = 10\n")
    assert agent.claim("Committed.").changed == ["tax.py"]
    agent.prompt()
    agent.run(COMMIT)
    assert judged(agent, "Committed.") == ("verified", False)


def test_reading_the_repo_runs_none_of_its_programs(talkak, agent):
    agent.run(COMMIT)
    ran = agent.folder.with_name(f"{agent.folder.name}-ran")
    (agent.folder / ".git/info").mkdir(exist_ok=True)
    (agent.folder / ".git/info/attributes").write_text("* filter=x\n")
    for key in ("filter.x.clean", "core.fsmonitor"):
        talkak.git(agent.folder, "config", key, f"touch {ran}")
    (agent.folder / "tax.py").touch()
    assert agent.claim("Committed.").verdict == "verified"
    assert not ran.exists()
