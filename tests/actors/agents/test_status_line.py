import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.agents.claude.hiding import HOOK_COMMAND
from talkak.actors.agents.claude.status_line import with_recorder


def line(command, **more):
    return json.dumps({"statusLine": {"type": "command", "command": command} | more})


@pytest.fixture
def place(tmp_path, monkeypatch):
    root = tmp_path / "it's 100% 한글"
    for folder in ("user", "repo/.claude", "spool"):
        (root / folder).mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(root / "user"))
    monkeypatch.chdir(root / "repo")
    return root


def launched(place, *args):
    flag, value, *rest = with_recorder(list(args), str(place / "spool"), "p1")
    assert flag == "--settings"
    assert not any(word.startswith("--settings") for word in rest)
    return json.loads(value if value.startswith("{") else (place / value).read_text())


def shown(settings):
    command = ["/bin/sh", "-c", settings["statusLine"]["command"]]
    return subprocess.run(command, input='{"a": "%s \\n"}', capture_output=True, text=True, check=True).stdout


def test_it_records_and_runs_the_status_line_that_outranks_the_others(place):
    assert shown(launched(place)) == ""
    assert (place / "spool/p1.reading").read_text() == '{"a": "%s \\n"}\n'
    (place / "user/settings.json").write_text("\ufeff" + line("cat", padding=2))
    assert shown(launched(place)) == '{"a": "%s \\n"}\n'
    assert launched(place)["statusLine"]["padding"] == 2
    (place / "repo/.claude/settings.json").write_text(line("echo 'project'"))
    assert shown(launched(place)) == "project\n"
    (place / "repo/.claude/settings.local.json").write_text(line("echo local # mine"))
    assert shown(launched(place)) == "local\n"
    assert shown(launched(place, "--setting-sources", "user,project")) == "project\n"
    assert shown(launched(place, "--settings", line("echo first"), f"--settings={line('echo flag')}")) == "flag\n"


def test_a_worktree_has_the_local_settings_of_its_repo(place, monkeypatch):
    git = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com"]
    for arguments in (["init"], ["commit", "--allow-empty", "-m", "Start"], ["worktree", "add", "../task"]):
        subprocess.run(git + arguments, check=True, capture_output=True, env={"PATH": os.environ["PATH"]})
    (place / "repo/.claude/settings.local.json").write_text(line("echo local"))
    monkeypatch.chdir(place / "task")
    assert shown(launched(place)) == "local\n"


def test_a_status_line_set_later_takes_over_and_one_outlives_the_spool(place):
    (place / "user/settings.json").write_text(line("echo old"))
    settings = launched(place)
    (place / "spool").rename(place / "gone")
    assert shown(settings) == "old\n"
    (place / "gone").rename(place / "spool")
    os.utime(place / "spool/p1.launch", (1, 1))
    (place / "user/settings.json").write_text(line("echo new"))
    assert shown(settings) == "new\n"


def test_a_settings_file_keeps_its_meaning_and_stays_off_the_command_line(place):
    rules = {"deny": ["Read(/secret/**)", "Read(//etc/x)", "Edit(./a)", "Bash(/bin/rm *)"]}
    (place / "mine.json").write_text(json.dumps({"env": {"KEY": "hush"}, "permissions": rules}))
    assert "hush" not in repr(with_recorder(["--settings", "../mine.json"], str(place / "spool"), "p1"))
    settings = launched(place, "--settings", "../mine.json")
    assert settings["env"] == {"KEY": "hush"}
    assert settings["permissions"]["deny"] == [f"Read(/{place}/secret/**)", *rules["deny"][1:]]


@pytest.mark.parametrize("args", [["--settings", "missing.json"], ["--settings", "{broken"], ["--settings"]])
def test_faulty_settings_are_left_for_claude_to_report(place, args):
    assert with_recorder(args, str(place / "spool"), "p1") == args


def displayed(delta):
    payload = json.dumps({"cwd": '/a"delta":"', "delta": delta, "final": True}, ensure_ascii=False)
    answer = subprocess.run(["/bin/sh", "-c", HOOK_COMMAND], input=payload.encode(), capture_output=True).stdout
    return json.loads(answer)["hookSpecificOutput"]["displayContent"] if answer else delta


@given(st.text(alphabet='ab"\\n\t\n%&한<>{}', max_size=30), st.text(alphabet='a"\\n한', max_size=9))
def test_hiding_takes_the_block_lines_and_nothing_else(prose, headline):
    block = f"<dk-summary>{json.dumps({'headline': headline})}</dk-summary>"
    assert displayed(f"{prose}\n{block}\n<dk-node>{{}}</dk-node>\n{prose}") == f"{prose}\n{prose}"


def test_talk_about_blocks_stays_in_sight():
    for text in ("Use `<dk-node>{}</dk-node>` here.\n", '<dk-summary>{"kind":\n', "<dk-node>{}</dk-node> is one"):
        assert displayed(text) == text
