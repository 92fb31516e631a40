import hashlib
import json
import shlex
from pathlib import Path

import pytest

from talkak.actors.agents.manifest import vendor
from talkak.proto.host.paths import Home

THREAD = "01a2d588-de3c-7b42-a3ee-829e82ab020b"


def read(line):
    agent, *arguments = shlex.split(line)
    return vendor(agent).launch.read_invocation(arguments)


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("claude 'fix it' --model opus", "--model opus"),
        ("claude --dangerously-skip-permissions 'fix it'", "--dangerously-skip-permissions"),
        ("claude --add-dir a b --verbose -- --prompt", "--add-dir a b --verbose"),
        ("claude -c --append-system-prompt '- Be brief' go", "--append-system-prompt '- Be brief'"),
        ("claude -r abc --fork-session -w tree --effort=high --session-id x", "--effort=high"),
        ("claude --resume --model mcp", "--model mcp"),
        ("codex -m gpt -c a=1 --search 'fix it' -C sub", "-m gpt -c a=1 --search"),
        (f"codex -sread-only resume {THREAD} --no-alt-screen go", "-sread-only --no-alt-screen"),
        ("codex fork --last -p work -i a.png b.png", "-p work"),
    ],
)
def test_a_resume_keeps_the_flags_but_not_the_prompt_or_the_choice_of_session(typed, kept):
    assert read(typed).flags == shlex.split(kept)


@pytest.mark.parametrize(
    "typed", ["claude mcp list", "claude logs x", "claude -v", "codex login", "codex -c a=1 exec --help"]
)
def test_what_is_no_conversation_is_left_alone(typed):
    assert read(typed) is None


@pytest.mark.parametrize(
    "typed",
    ["claude -p update --allowedTools Bash", "claude auth --print", "claude --verbose logs", "codex mcp-server"],
)
def test_a_prompt_that_looks_like_a_subcommand_is_a_conversation(typed):
    assert read(typed)


def test_headless_runs():
    assert all(read(line).headless for line in ("claude -cp hi", "claude hi --print", "codex -m x exec hi"))
    assert not any(read(line).headless for line in ("claude -- -p", "codex -p work", "codex -m exec"))


def test_codex_hook_definitions_never_change():
    """Codex would stop running them until each user had reviewed them again."""
    home = Home.at(Path("/talkak"))
    hooks = vendor("codex").launch.files(home)["codex/interactive.json"]
    assert hashlib.sha256(json.dumps(hooks, sort_keys=True).encode()).hexdigest()[:12] == "58e0aa77cb56"
