import json
import signal
import subprocess
import time

import pytest

from talkak.actors.runtime.process_exits import lives
from talkak.proto.errors import NotFound, Refused
from talkak.proto.messages.checkpoints import CheckpointTake
from talkak.proto.messages.checks import CheckCancel, CheckReceiptIssue, CheckSet, CheckStart, CheckWait
from talkak.proto.messages.receipts import ReceiptList
from talkak.proto.messages.record import Forget
from tests.support.hook_agent import HookAgent
from tests.support.transcripts import Transcript, caught_up
from tests.support.waiting import eventually

PASSES = "grep -q good app.py; echo '2 passed in 0.1s'"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


class Checked:
    """A pane whose project has a check that counts its runs."""

    def __init__(self, repo, script=PASSES):
        self.talkak, self.project, self.code = repo.talkak, repo.project, repo.root / "app.py"
        self.outside = self.talkak.folder()
        repo.commit(repo.root, {"app.py": "good = 1\n", "test.sh": f"set -e; echo $$ >> {self.outside}/runs\n{script}"})
        self.pane = self.talkak.pane(repo.project, "cat")
        self.talkak.call(CheckSet(project=repo.project.id, command=f"OUT={self.outside} sh test.sh"))

    def runs(self):
        return (self.outside / "runs").read_text().split()

    def start(self, **options):
        return self.talkak.call(CheckStart(pane=self.pane, **options))

    def until(self, run, text=None):
        while run.running and not (text and text in run.output):
            run = self.talkak.call(CheckWait(id=run.id, offset=run.offset))
        return run

    def receipt(self, **options):
        run = self.until(self.start(**options))
        assert run.receipt, run.error
        return run.receipt

    def badge(self):
        return [r.verdict for r in self.talkak.call(ReceiptList(pane=self.pane, current=True)).receipts]


def test_a_receipt_is_earned_remembered_and_follows_the_content(repo):
    checked = Checked(repo, f"mkdir -p __pycache__; echo $$ > __pycache__/a.pyc; {PASSES}")
    done = repo.talkak.run("check", checked.pane, "--json")
    receipt = json.loads(done.stdout)
    assert (receipt["verdict"], receipt["kind"], receipt["ran_by"]) == ("verified", "tests", "talkak")
    assert done.stderr == "2 passed in 0.1s\n"
    assert "Talkak ran" in repo.talkak.run("receipts").stdout
    assert "on the same files" in checked.receipt().reason
    assert (len(checked.runs()), checked.badge()) == (1, ["verified"])
    checked.code.write_text("bad = 1\n")
    assert checked.badge() == ["stale"]
    checked.code.write_text("good = 1\n")
    assert checked.badge() == ["verified"]
    assert (checked.receipt(again=True).verdict, len(checked.runs())) == ("verified", 2)
    checked.code.write_text("bad = 1\n")
    assert "The check failed" in repo.talkak.fails("check", checked.pane)
    assert (checked.receipt().verdict, len(checked.runs()), checked.badge()) == ("contradicted", 3, ["contradicted"])


def test_files_that_change_under_the_check_leave_it_unverified(repo):
    checked = Checked(repo, f'echo began; until [ -e "$OUT/go" ]; do sleep 0.02; done; {PASSES}')
    run = checked.until(checked.start(), "began")
    checked.code.write_text("good = 2\n")
    (checked.outside / "go").touch()
    receipt = checked.until(run).receipt
    assert (receipt.verdict, receipt.changed) == ("stale", ["app.py"])
    checked.code.write_text("good = 1\n")
    assert checked.badge() == ["stale"]
    assert (checked.receipt().verdict, len(checked.runs())) == ("verified", 2)


def test_an_edit_that_is_taken_back_during_the_run_counts_too(repo):
    steps = 'for step in one two; do echo $step; until [ -e "$OUT/$step" ]; do sleep 0.02; done; done'
    checked = Checked(repo, f"{steps}; {PASSES}")
    run = checked.start()
    for step, code in (("one", "good = 2\n"), ("two", "good = 1\n")):
        run = checked.until(run, step)
        checked.code.write_text(code)
        repo.talkak.call(CheckpointTake(folder=str(repo.root)))
        (checked.outside / step).touch()
    assert checked.until(run).receipt.verdict == "stale"


def test_an_agents_claim_does_not_hide_a_failed_check(talkak):
    project = talkak.project(git=True)
    agent = HookAgent(talkak, project)
    agent.prompt()
    assert "The check failed" in talkak.fails("check", agent.pane, "--set", "false")
    agent.stop("All tests pass.")
    shown = talkak.call(ReceiptList(pane=agent.pane, current=True)).receipts
    assert [(r.ran_by, r.verdict) for r in shown] == [("agent", "unsupported"), ("talkak", "contradicted")]


def test_a_cancel_or_a_time_out_ends_it_and_is_not_remembered(repo):
    checked, talkak = Checked(repo, "echo began; sleep 99"), repo.talkak
    command = [talkak.command, "check", checked.pane]
    with subprocess.Popen(command, env=talkak.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline() == b"began\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert not lives(int(checked.runs()[0]), time.time())
    run = checked.until(checked.start(), "began")
    talkak.call(CheckCancel(pane=checked.pane))
    assert "cancelled" in checked.until(run).receipt.reason
    assert (len(checked.runs()), checked.badge()) == (2, [])
    talkak.home.config_file.write_text(talkak.home.config_file.read_text() + "timeout_seconds = 0.2\n")
    for receipt in (checked.receipt(), checked.receipt()):
        assert (receipt.verdict, receipt.outcome, "earlier" in receipt.reason) == ("unsupported", "timed out", False)


def test_a_receipt_cannot_be_had_without_a_run(repo):
    checked = Checked(repo, "echo began; sleep 99")
    with pytest.raises(NotFound):
        repo.talkak.call(CheckReceiptIssue(id="c0"))
    run = checked.until(checked.start(), "began")
    with pytest.raises(Refused):
        repo.talkak.call(CheckReceiptIssue(id=run.id))
    assert checked.badge() == []
    repo.talkak.call(CheckCancel(pane=checked.pane))


def test_forget_erases_the_masked_output(repo):
    checked = Checked(repo, f"echo zebra$((40 + 2)) {TOKEN}; {PASSES}")
    assert "zebra42" in checked.receipt().output

    def stored():
        return b"".join(path.read_bytes() for path in repo.talkak.home.data.glob("*/*.sqlite*"))

    assert b"zebra42" in stored()
    assert TOKEN.encode() not in b"".join(p.read_bytes() for p in repo.talkak.home.data.glob("tasks/checks.sqlite*"))
    repo.talkak.call(Forget(project=repo.project.id))
    assert b"zebra42" not in stored()


def test_the_suggestion_is_accepted_by_the_user_alone(repo):
    talkak = repo.talkak
    repo.commit(repo.root, {"test.sh": "echo '2 passed in 0.1s'"})
    pane = talkak.pane(repo.project, "cat")
    Transcript(talkak, str(repo.root)).prompt("Test").command("sh test.sh 2>&1 | tail -3", "2 passed in 0.1s")
    caught_up(talkak)
    talkak.home.config_file.write_text("# mine\n")
    assert f"talkak check {pane} --set 'sh test.sh'" in talkak.fails("check", pane)
    accepting = [talkak.command, "check", pane, "--set", "sh test.sh"]
    as_agent = subprocess.run(accepting, env=talkak.env | {"TALKAK_AGENT": "any"}, capture_output=True, text=True)
    assert "An agent may not set" in as_agent.stderr
    assert talkak.home.config_file.read_text() == "# mine\n"
    assert "Verified." in talkak.run(*accepting[1:]).stdout
    assert talkak.home.config_file.read_text().startswith("# mine\n")


def test_it_has_the_users_environment_and_dies_with_the_actor(instance):
    instance.up("pty_bridge", "claude_wrapper", "hook_tailer", "gatekeeper")
    project, profile = instance.project(git=True), instance.user / ".bashrc"
    pane, usual = instance.pane(project, "cat"), profile.read_text()
    instance.call(CheckSet(project=project.id, command='sleep 99 & echo "$MINE $! $PWD"; wait'))
    profile.write_text("exit 0\n")
    assert "Your shell ended before it ran the check" in instance.fails("check", pane)
    profile.write_text(usual + "echo hello; export MINE=mine; cd /\n")
    run = instance.call(CheckStart(pane=pane))
    mine, pid, folder = instance.call(CheckWait(id=run.id)).output.split()
    assert (mine, folder) == ("mine", project.folders[0])
    instance.kill("tasks")
    eventually(lambda: not lives(int(pid), time.time()))
