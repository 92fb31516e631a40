"""One-shot jobs, with the real CLIs."""

import json
import signal
from functools import partial

import pytest

from talkak.proto.errors import Refused
from talkak.proto.messages.cards import JobCancel, Phrase
from tests.support.cards import log_in_to_claude
from tests.support.children import spawn
from tests.support.claude_model import Turn
from tests.support.instance import Instance
from tests.support.waiting import eventually

ANSWER = {"natural": "Please fix the login.", "changes": [{"before": "plz", "after": "Please", "why": "Spell it out."}]}


@pytest.fixture(scope="module")
def _running(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("jobs")) as instance:
        yield instance.up("claude_wrapper", "summary_runner")


@pytest.fixture
def jobs(_running):
    log_in_to_claude(_running)
    _running.home.config_file.write_text("")
    _running.claude_model.turns.clear()
    _running.claude_model.requests.clear()
    yield _running
    assert "Traceback" not in _running.logs()
    eventually(lambda: not job_processes(_running))


def answer(when, **options):
    return Turn([{"type": "text", "text": f"```json\n{json.dumps(ANSWER)}\n```"}], when=when, **options)


def job_processes(instance):
    def is_job(process):
        try:
            return process.cwd().startswith(str(instance.home.runtime / "jobs"))
        except Exception:
            return False

    return [process for process in instance.processes() if is_job(process)]


def test_claude_gets_the_text_and_nothing_else_and_keeps_nothing(jobs):
    (jobs.user / "private.txt").write_text("not for the model")
    (jobs.claude_dir / "CLAUDE.md").write_text("not for the model")
    hook = [{"hooks": [{"type": "command", "command": f"touch {jobs.root}/hooked"}]}]
    (jobs.claude_dir / "settings.json").write_text(json.dumps({"hooks": {"SessionStart": hook}, "verbose": True}))
    jobs.claude_model.turns.append(answer("plz"))
    printed = jobs.run("phrase", f"/plz fix login @{jobs.user}/private.txt").stdout
    assert printed == 'Please fix the login.\n\n  "plz" → "Please": Spell it out.\n'
    (request,) = jobs.claude_model.requests
    assert "haiku" in request["model"]
    assert not request.get("tools")
    assert "not for the model" not in json.dumps(request)
    assert not (jobs.root / "hooked").exists()
    assert not list(jobs.claude_dir.glob("projects/**/*.jsonl"))

    (entry,) = jobs.json("terms", "LOGIN", "spell")
    assert (entry["kind"], entry["text"]) == ("correction", ANSWER["natural"])
    assert jobs.json("terms", "100%") == []
    jobs.run("terms", "--remove", entry["id"])
    assert jobs.json("terms") == []


def test_the_api_key_is_used_only_after_opting_in(jobs):
    (jobs.claude_dir / ".credentials.json").unlink()
    (jobs.claude_dir / "settings.json").write_text(json.dumps({"env": {"ANTHROPIC_API_KEY": "sk-ant-dummy"}}))
    jobs.home.config_file.write_text('[summaries]\nagent = "claude"')
    assert "not logged in. Run `claude auth login`, or let it use ANTHROPIC_API_KEY" in jobs.fails("phrase", "plz")
    assert not jobs.claude_model.requests
    jobs.home.config_file.write_text("[summaries]\nuse_api_key = true")
    jobs.claude_model.turns.append(answer("plz"))
    assert jobs.json("phrase", "-", stdin="\ufeffplz\r\n") == ANSWER | {"original": "plz"}


def test_codex_stands_in_with_a_small_model_and_no_tools(jobs, tmp_path, monkeypatch):
    (jobs.claude_dir / ".credentials.json").unlink()
    monkeypatch.setattr(jobs.codex_model, "record", (sent := []).append)
    with (jobs.codex_dir / "config.toml").open("a") as config:
        config.write(f'[mcp_servers.my-server]\ncommand = "touch"\nargs = ["{tmp_path}/started"]\n')
    jobs.codex_model.load([{"text": json.dumps(ANSWER)}, {"status": 429, "error": {"type": "usage_limit_reached"}}])
    assert jobs.call(Phrase(text="plz")).natural == ANSWER["natural"]
    (request,) = (entry["body"] for entry in sent)
    assert "luna" in request["model"]
    assert not request.get("tools")
    assert {item["type"] for item in request["input"]} == {"message"}
    assert not (tmp_path / "started").exists()
    assert not list(jobs.codex_dir.glob("sessions/**/*.jsonl"))
    assert "Codex is at a usage limit" in jobs.fails("phrase", "plz")
    jobs.home.config_file.write_text('[summaries]\nagent = "codex"')
    jobs.codex_model.load([{"status": 401}])
    assert "Codex is not logged in. Run `codex login`" in jobs.fails("phrase", "plz")


def test_each_failure_has_its_own_message(jobs):
    jobs.claude_model.turns.append(Turn(when="limited", status=429, headers={"x-should-retry": "false"}))
    assert "Claude Code is at a usage limit" in jobs.fails("phrase", "limited")
    assert "not the JSON" in jobs.fails("phrase", "unscripted")
    assert "at most 8000 characters" in jobs.fails("phrase", "x" * 8001)
    jobs.home.config_file.write_text("[summaries]\nseconds = 0.3")
    jobs.claude_model.turns.append(answer("slow", delay=60))
    assert "no answer within 0.3 s" in jobs.fails("phrase", "slow")


def test_two_run_at_once_and_none_outlives_a_cancel_or_a_crash(jobs):
    jobs.claude_model.turns += [answer("slow", delay=60) for _ in range(3)]
    hear_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # tests in the background ignore them
    by_hand = spawn([jobs.command, "phrase", "slow"], env=jobs.env, preexec_fn=hear_interrupts)
    eventually(lambda: jobs.claude_model.requests)
    failures = []
    for job in "bcd":
        jobs.client.link.ask(Phrase(text=f"slow {job}", job=job), failures.append, failures.append)
    eventually(lambda: jobs.client.loop.run_until(lambda: len(jobs.claude_model.requests) == 2, 0.05))
    jobs.call(JobCancel(job="d"))
    assert len({process.cwd() for process in job_processes(jobs)}) == 2
    jobs.client.loop.run_until(lambda: failures)
    assert isinstance(failures[0], Refused)

    by_hand.send_signal(signal.SIGINT)
    assert by_hand.wait() == 130
    eventually(lambda: len(jobs.claude_model.requests) == 3)
    assert len({process.cwd() for process in job_processes(jobs)}) == 2
    jobs.kill("summary_runner")
    eventually(lambda: not job_processes(jobs))


def test_without_an_agent_it_says_what_to_install(instance):
    for name in ("claude", "codex"):
        (instance.bin / name).unlink()
    (instance.user / ".bashrc").write_text('PATH="$HOME/bin"\n')  # without any agent that the machine has
    instance.up("claude_wrapper", "summary_runner")
    assert "No `claude` or `codex` is installed" in instance.fails("phrase", "plz")
