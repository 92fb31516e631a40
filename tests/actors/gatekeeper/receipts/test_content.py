"""A receipt is true of one content: real files, real test runs and the real `checkpoints`."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from talkak.actors.gatekeeper.receipts.runs.store import EvidenceStore
from talkak.actors.gatekeeper.receipts.store import SCHEMA, ReceiptStore
from talkak.actors.runtime.database import open_database
from talkak.proto.host.supervision import Supervisor
from talkak.proto.messages.checkpoints import CheckpointTake
from talkak.proto.messages.receipts import Receipt, ReceiptList
from talkak.proto.messages.tasks import TaskMerge, TaskNew
from tests.support.hook_agent import HookAgent
from tests.support.waiting import eventually
from tests.support.window import open_window

HEAD = "import unittest, tax\nclass T(unittest.TestCase):\n    def test_known(self): assert tax.RATE\n"
RATE_TEST = "    def test_rate(self): assert tax.RATE == 10\n"
TESTS = f"{sys.executable} -B -m unittest"
GOOD, BAD = "RATE = 10\n", "RATE = 9\n"


def add_suite(instance, folder):
    (folder / "tax.py").write_text(GOOD)
    (folder / "test_tax.py").write_text(HEAD + RATE_TEST)
    instance.git(folder, "add", ".")
    instance.git(folder, "commit", "-m", "Tax")


@pytest.fixture
def agent(talkak):
    agent = HookAgent(talkak, talkak.project(git=True))
    add_suite(talkak, agent.folder)
    agent.prompt()
    return agent


def verdict_after(agent, name, text):
    file = agent.folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink() if text is None else file.write_text(text)
    return agent.receipts()[0].verdict


def test_verified_holds_exactly_while_the_files_that_matter_are_the_same(talkak, agent):
    agent.run(TESTS)
    assert agent.claim("All tests pass.").verdict == "verified"
    assert verdict_after(agent, "README.md", "Tax\n") == verdict_after(agent, "shot.png", "x") == "verified"
    assert verdict_after(agent, "tests/data/expected.txt", "10") == "stale"
    assert verdict_after(agent, "tests/data/expected.txt", None) == "verified"
    assert verdict_after(agent, "tests/expected.log", "10") == "stale"
    assert verdict_after(agent, "tests/expected.log", None) == "verified"

    receipt = agent.announced_after(lambda: (agent.folder / "tax.py").write_text(BAD))
    assert (receipt.verdict, receipt.first_verdict, receipt.changed) == ("stale", "verified", ["tax.py"])
    talkak.git(agent.folder, "checkout", "tax.py")
    assert agent.receipts()[0].verdict == "verified"


def test_a_merged_task_outdates_a_pass(talkak, agent):
    agent.run(TESTS)
    assert agent.claim("All tests pass.").verdict == "verified"
    task = talkak.call(TaskNew(project=agent.project.id, name="rate", command=["sleep", "86400"]))
    Path(task.cwd, "tax.py").write_text(BAD)
    assert agent.receipts()[0].verdict == "verified"
    talkak.call(TaskMerge(task="rate", project=agent.project.id))
    assert agent.receipts()[0].verdict == "stale"


def test_a_new_comment_is_another_content_but_sends_nobody_back(agent):
    agent.run(TESTS)
    agent.write("tax.py", f"# In percent\n{GOOD}")
    receipt = agent.claim("All tests pass.")
    assert (receipt.verdict, receipt.bounced) == ("stale", False)
    assert verdict_after(agent, "tax.py", GOOD) == "verified"
    assert verdict_after(agent, "tax.py", f"{GOOD}# Again\n") == "stale"


def test_green_in_one_package_does_not_make_up_for_red_in_another(agent):
    for package, text in (("api", BAD), ("web", GOOD)):
        agent.write(f"{package}/tax.py", text)
        agent.write(f"{package}/test_tax.py", HEAD + RATE_TEST)
    for package in ("api", "web"):
        agent.run(f"cd {package} && {TESTS}")
    assert agent.claim("All tests pass.").verdict == "contradicted"


def test_a_claim_that_was_stale_is_verified_once_the_files_return(agent):
    agent.run(f"{TESTS} && sed -i s/10/9/ tax.py")
    receipt = agent.claim("All tests pass.")
    assert (receipt.verdict, receipt.bounced) == ("stale", True)
    assert verdict_after(agent, "tax.py", GOOD) == "verified"
    assert agent.receipts()[0].first_verdict == "stale"


def test_a_check_after_an_edit_in_its_line_ran_on_the_edited_files(agent):
    agent.run(f"echo 'LIMIT = 1' >> tax.py && {TESTS}")
    assert agent.claim("All tests pass.").verdict == "verified"
    assert verdict_after(agent, "tax.py", GOOD) == "stale"


def test_what_a_check_writes_does_not_count_but_an_edit_while_it_runs_does(agent):
    agent.run(TESTS.replace(" -B", ""), meanwhile=lambda: (agent.folder / "timings.json").write_text("1"))
    assert agent.claim("All tests pass.").verdict == verdict_after(agent, "timings.json", "2") == "verified"

    agent.prompt()
    agent.run(TESTS, meanwhile=lambda: (agent.folder / "tax.py").write_text(BAD))
    receipt = agent.claim("All tests pass.")
    assert (receipt.verdict, receipt.changed, receipt.bounced) == ("stale", ["tax.py"], False)


def test_a_run_in_the_background_ran_on_the_files_of_its_start(agent, tmp_path):
    (log := tmp_path / "run.output").write_text("Ran 2 tests in 0.1s\n\nOK\n")
    with agent.tool("Bash", {"stdout": "", "backgroundTaskId": "b1"}, command=TESTS) as call:
        pass
    agent.write("tax.py", BAD)
    fields = {"tool-use-id": call, "output-file": log, "summary": "Background command completed (exit code 0)"}
    agent.prompt("<task-notification>" + "".join(f"<{name}>{text}</{name}>" for name, text in fields.items()))
    assert agent.claim("All tests pass.").verdict == "stale"
    assert verdict_after(agent, "tax.py", GOOD) == "verified"


def test_a_linter_that_fixes_passed_on_the_files_that_it_left(agent):
    agent.write("tax.py", f"import os\n{GOOD}")
    agent.run(f"{Path(sys.executable).with_name('ruff')} check --isolated --no-cache --select F --fix .")
    assert agent.claim("Lint is clean.").verdict == "verified"
    assert verdict_after(agent, "tax.py", f"import os\n{GOOD}") == "stale"


def test_a_pass_in_a_folder_that_is_not_granted_is_not_verified(agent, tmp_path):
    agent.folder = tmp_path
    agent.prompt()
    agent.write("test_it.py", "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n")
    agent.run(TESTS)
    receipt = agent.claim("All tests pass.")
    assert (receipt.verdict, receipt.bounced, "in no project" in receipt.reason) == ("unsupported", False, True)


def test_a_fixture_that_a_script_makes_after_the_run_is_no_output(agent):
    agent.write("gen.sh", "mkdir -p tests/data; echo 1 > tests/data/rates.json")
    agent.run(TESTS)
    agent.run("sh gen.sh")
    receipt = agent.claim("All tests pass.")
    assert (receipt.verdict, receipt.changed, receipt.bounced) == ("stale", ["tests/data/rates.json"], False)


def test_a_turn_that_changed_files_by_a_command_is_asked_for_a_card(agent):
    agent.run(f"{sys.executable} -B tax.py")
    assert agent.stop("I looked.") == ""
    agent.prompt()
    agent.run("sed -i s/10/9/ tax.py")
    assert "has no card" in agent.stop("I changed it.")


@pytest.mark.parametrize("other", ["../{}-clean", ".worktrees/clean"])
def test_green_in_another_worktree_says_nothing_of_this_one(agent, other):
    other = other.format(agent.folder.name)
    agent.write("tax.py", BAD)
    agent.run(f"git worktree add -q {other}")
    agent.run(f"cd {other} && {TESTS}")
    receipt = agent.claim("All tests pass.")
    assert (receipt.verdict, receipt.bounced) == ("unsupported", False)
    assert "says nothing of" in receipt.reason

    agent.prompt()
    agent.run(TESTS)
    agent.run(f"cd {other} && {TESTS}")
    assert agent.claim("All tests pass.").verdict == "contradicted"


def test_an_agent_that_works_in_a_worktree_of_its_own_is_judged_there(talkak, agent):
    own = agent.folder.with_name(f"{agent.folder.name}-own")
    agent.run(f"git worktree add -q {own}")
    talkak.call(CheckpointTake(folder=str(own)))
    agent.run(f"cd {own} && echo 'LIMIT = 1' >> tax.py")
    agent.run(f"cd {own} && {TESTS}")
    receipt = agent.claim("All tests pass.")
    assert (receipt.verdict, receipt.tree) == ("verified", str(own))
    assert verdict_after(agent, "tax.py", BAD) == "verified"
    assert verdict_after(agent, own / "tax.py", BAD) == "stale"


def test_each_repo_of_a_granted_folder_gets_its_own_verdict(talkak):
    agent = HookAgent(talkak, talkak.project())
    for name in ("api", "web"):
        talkak.git(agent.folder, "init", name)
        add_suite(talkak, agent.folder / name)
    agent.prompt()
    for name, text in (("api", BAD), ("web", GOOD + "X = 1\n")):
        agent.run(f"printf '{text}' > {name}/tax.py")
        agent.run(f"cd {name} && {TESTS}")
    assert "failed (1 failed" in agent.stop("All tests pass.")
    verdicts = {receipt.tree: receipt.verdict for receipt in agent.receipts()}
    assert verdicts == {str(agent.folder / "api"): "contradicted", str(agent.folder / "web"): "verified"}


@pytest.mark.parametrize(
    ("suite", "said"),
    [(HEAD, "deleted"), (f"{HEAD}    @unittest.skip('later')\n{RATE_TEST}", "skipped")],
    ids=["deleted", "skipped"],
)
def test_a_pass_after_the_failing_test_went_says_so(talkak, agent, suite, said):
    agent.write("tax.py", BAD)
    agent.run(TESTS)
    agent.write("test_tax.py", suite)
    agent.run(TESTS)
    receipt = agent.claim("All tests pass.")
    (line,) = receipt.weakened
    assert line.startswith("test_tax.py: ")
    assert line in receipt.reason
    assert f"verified, failing test {said}" in talkak.run("receipts", "--pane", agent.pane).stdout
    with open_window(talkak) as window:
        window.click(f"Failing test {said}")
        window.wait_for_text("Ran ")
        assert line in window.text().splitlines()


@pytest.mark.parametrize("setting", ["addopts = -k 'not test_rate'", "addopts = --deselect test_tax.py::T::test_rate"])
def test_a_failing_test_that_a_setting_leaves_out_is_flagged_too(agent, setting):
    agent.write("tax.py", BAD)
    agent.run(line := f"{sys.executable} -B -m pytest -q -p no:cacheprovider -p no:xdist -p no:pytest-qt")
    agent.write("pytest.ini", f"[pytest]\n{setting}\n")
    agent.run(line)
    assert agent.claim("All tests pass.").weakened == ["Newly skipped: 1 more than in the run that failed"]


def test_a_pass_in_an_unknown_folder_does_not_make_up_for_a_failure_here(agent):
    agent.write("tax.py", BAD)
    agent.run(TESTS)
    agent.run(f"D=$(mktemp -d); git worktree add -q $D && cd $D && {TESTS}")
    assert agent.claim("All tests pass.").verdict == "contradicted"


def test_deleting_a_test_that_passed_is_not_held_against_a_fix(agent):
    agent.write("tax.py", BAD)
    agent.run(TESTS)
    agent.write("tax.py", GOOD)
    agent.write("test_tax.py", HEAD.replace("test_known", "helper") + RATE_TEST)
    agent.run(TESTS)
    receipt = agent.claim("All tests pass.")
    assert (receipt.verdict, receipt.weakened) == ("verified", [])


def test_without_checkpoints_nothing_is_verified_and_only_recorded_edits_bounce(talkak, agent):
    agent.run(TESTS)
    talkak.call(CheckpointTake(folder=str(agent.folder)))
    Supervisor(talkak.home).stop_program("checkpoints")
    eventually(lambda: not talkak.processes("checkpoints"))
    try:
        receipt = agent.claim("All tests pass.")
        assert (receipt.verdict, receipt.bounced) == ("unsupported", False)
        assert "Talkak cannot tell whether the files are the same now: `checkpoints`" in receipt.reason
        agent.write("vat.py", "x = 1\n")
        assert "vat.py changed after" in agent.stop("All tests pass.")
    finally:
        talkak.run("up")
    (agent.folder / "vat.py").unlink()
    eventually(lambda: agent.receipts()[0].verdict == "verified", agent.receipts)


def test_receipts_follow_the_files_after_both_actors_restart(talkak, agent):
    agent.run(TESTS)
    assert agent.claim("All tests pass.").verdict == "verified"
    talkak.kill("checkpoints")
    talkak.kill("gatekeeper")
    assert agent.receipts()[0].verdict == "verified"
    assert verdict_after(agent, "tax.py", BAD) == "stale"


def test_what_the_earlier_version_verified_is_kept_but_no_longer_verified(tmp_path):
    where = {"project": "p", "pane": "p1", "agent": "claude", "session": "s", "tree": "/repo", "at": 1}
    said = {"kind": "tests", "claim": "Tests pass", "verdict": "verified", "first_verdict": "verified"}
    old = Receipt(id="r1", reason="`pytest` succeeded.", **where, **said).model_dump_json(exclude={"weakened"})
    run = '{"moment": [1, 0], "at": 1, "command": "./try", "exit_code": 0, "output": "", "check": null}'
    with closing(open_database(tmp_path / "receipts.sqlite", [SCHEMA])) as database:
        database.execute("INSERT INTO receipts VALUES ('r1', 1, 'p', 'p1', 's', 1, 1, '/repo', ?)", [old])
        database.execute("INSERT INTO runs VALUES ('s', 1, 0, 'p', 1, '', ?)", [run])
        database.execute("INSERT INTO changes VALUES ('/repo/a.py', 's', 0, 'p', 2, 2, 0)")
    store = ReceiptStore(tmp_path / "receipts.sqlite")
    with closing(store.database):
        (receipt,), evidence = store.find(ReceiptList()), EvidenceStore(store)
        assert (receipt.verdict, receipt.first_verdict) == ("stale", "verified")
        assert "An earlier version" in receipt.reason
        assert [file.path for file in evidence.edits("/repo", "s").since(*evidence.log("s").runs).files] == ["a.py"]
        with pytest.raises(sqlite3.OperationalError):
            store.database.execute("SELECT * FROM changes")
