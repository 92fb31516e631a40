import tomllib

import pytest

from talkak.actors.common.grants import GrantedFolders
from talkak.actors.tasks.checks.suggesting import most_passed
from talkak.proto.config_editing import with_value
from talkak.proto.messages.record import Entry
from talkak.proto.user_commands import holds_user_command


def suggested(folder, *lines):
    known = {"id": 1, "cursor": 1, "session": "s", "project": "p", "agent": "a", "cwd": str(folder), "at": 1}
    entries = [
        Entry(**known, kind="command", text=line, output=f"{output} in 0.1s", outcome="ok", exit_code=0)
        for line, output in lines
    ]
    return most_passed(entries, GrantedFolders.of_one_project([str(folder)]), {})


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("uv run pytest -q 2>&1 | tail -5", "uv run pytest -q"),
        ("cd ROOT && timeout 60 python -m pytest; echo done", "python -m pytest"),
        ("cd /gone/worktrees/fix && pytest", "pytest"),
        ("cd ROOT/api && PYTHONPATH=src pytest", "cd api && PYTHONPATH=src pytest"),
        ("source .venv/bin/activate && pytest", "source .venv/bin/activate && pytest"),
        ("ROOT/.venv/bin/pytest", "./.venv/bin/pytest"),
        ("cd / && pytest", ""),
        ("pytest tests/test_cart.py", ""),
        ("pytest -k cart", ""),
        ("pytest --snapshot-update", ""),
    ],
)
def test_a_suggestion_stands_on_its_own(tmp_path, line, command):
    (tmp_path / "api").mkdir()
    assert suggested(tmp_path, (line.replace("ROOT", str(tmp_path)), "3 passed")).command == command


def test_the_most_passes_win(tmp_path):
    lines = [("pytest -x | tail", "1 failed")] * 3 + [("pytest", "3 passed"), ("pytest -q", "3 passed")]
    found = suggested(tmp_path, *lines, ("pytest -q | tail", "3 passed"))
    assert (found.command, found.passes) == ("pytest -q", 2)


@pytest.mark.parametrize(
    "text",
    [
        "# mine",
        "# mine\r\n[projects.other.tasks]\r\nsetup = 'x'\r\n",
        "[projects.'my shop'.checks]\ncommand = 'old'  # mine\n[window]\n",
        "[projects.'my shop'.checks] # mine\ntimeout_seconds = 5\n[window]\n[projects.other]\n",
        "[projects]\n'my shop' = { tasks = { setup = 'x' } } # mine\n",
        "[projects.'my shop']\nchecks.command = 'old' # mine\n",
    ],
)
def test_setting_the_command_keeps_the_rest_of_the_file(text):
    edited = with_value(text, ("projects", "my shop", "checks", "command"), 'echo "a\\b"')
    assert tomllib.loads(edited)["projects"]["my shop"]["checks"]["command"] == 'echo "a\\b"'
    assert "# mine" in edited


def test_an_agent_cannot_have_a_pane_set_the_check():
    assert holds_user_command("talkak check p1 --set true")
    assert not holds_user_command("talkak check p1 --again")
