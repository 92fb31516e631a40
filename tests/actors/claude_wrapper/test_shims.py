"""The shims and start-up files in real shells, around a stand-in that prints how it was started."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from talkak.actors.agents.launching import installed
from talkak.actors.agents.spool import spool_folder
from talkak.actors.claude_wrapper.install import Installation
from talkak.actors.claude_wrapper.shells import pane_launch
from talkak.proto.host.paths import Home

STAND_IN = '#!/bin/sh\nprintf "<%s>" "$0" "$@" "mark=$MARK"\nexit 7\n'
SH_START_UP = 'export PATH="$HOME/bin:$PATH" MARK="${MARK}x"\n'
START_UP = {
    "bash": {".bashrc": SH_START_UP + "PROMPT_COMMAND='PATH=$HOME/bin:$PATH'\n"},
    "zsh": {".zshenv": "ZDOTDIR=$HOME/z\n", "z/.zshrc": SH_START_UP + "precmd() { PATH=$HOME/bin:$PATH }\n"},
    "fish": {".config/fish/config.fish": "set -gx PATH $HOME/bin $PATH\nset -gx MARK x\n"},
}


class User:
    def __init__(self, root, monkeypatch):
        self.folder, self.home, self._monkeypatch = root / "user", Home.at(root / "it's 100% 한글"), monkeypatch
        self.write({"bin/claude": STAND_IN, ".local/share/fish/generated_completions/none": ""})
        self.home.prepare()
        Installation(self.home).heal()

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o700)

    def run(self, shell, *command, typed=""):
        env = {"HOME": str(self.folder), "PATH": "/usr/bin:/bin", "SHELL": shutil.which(shell), "LANG": "C.UTF-8"}
        self._monkeypatch.setattr("talkak.actors.claude_wrapper.shells.child_environment", lambda: env)
        launch = pane_launch(installed(self.home), list(command))
        env |= launch.env | {"TALKAK_PANE_ID": "p", "TALKAK_PROJECT_ID": "c", "TERM": "dumb"}
        return subprocess.run(launch.argv, env=env, input=typed, capture_output=True, text=True, start_new_session=True)


@pytest.fixture
def user(tmp_path, monkeypatch):
    made = User(tmp_path, monkeypatch)
    made.write(START_UP["bash"])
    yield made
    shutil.rmtree(made.home.runtime)


@pytest.mark.parametrize("shell", START_UP)
def test_the_shim_wins_over_start_up_files_whether_typed_or_given_as_the_command(user, shell):
    user.write(START_UP[shell])
    odd = 'it\'s $HOME `x` "한글" *'
    given, typed = user.run(shell, "claude", "-p", odd, ""), user.run(shell, typed="claude -p hi\n")
    assert given.returncode == 7
    assert given.stdout.endswith(f"<-p><{odd}><><mark=x>")
    for done in (given, typed):
        assert f"<{user.folder}/bin/claude><--plugin-dir={installed(user.home)}/claude/talkak>" in done.stdout
    assert all((user.folder / name).read_text() == text for name, text in START_UP[shell].items())


@pytest.mark.parametrize(
    ("shell", "file"), [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")]
)
def test_an_alias_to_a_full_path_gets_the_hooks_too(user, shell, file):
    user.write({"local/claude": STAND_IN, file: "alias claude='~/local/claude --verbose'\n"})
    for done in (user.run(shell, "claude", "hi"), user.run(shell, typed="claude hi\n")):
        assert f"<{user.folder}/local/claude><--plugin-dir=" in done.stdout
        assert "<--verbose><hi>" in done.stdout


@pytest.mark.parametrize("profile", [". ~/.bashrc\n", "true\n"])
def test_bashrc_runs_once(user, profile):
    user.write({".bash_profile": profile})
    assert user.run("bash", "claude", "mcp").stdout == f"<{user.folder}/bin/claude><mcp><mark=x>"


def test_another_wrapper_that_calls_the_next_claude_does_not_loop(user):
    user.write({"other/claude": '#!/bin/sh\nPATH=$TALKAK_SHIMS:$PATH exec claude --other "$@"\n'})
    user.write({".bashrc": "PATH=$HOME/other:$HOME/bin:$PATH\n"})
    output = user.run("bash", "claude", "hi").stdout
    assert (output.count("/claude/talkak>"), output.count("<--other>")) == (1, 1)


def test_a_missing_agent_is_named_with_its_remedy(user):
    done = user.run("bash", "codex")
    assert done.returncode == 127
    assert "npm install -g @openai/codex" in done.stderr


def test_talkak_is_on_the_path(user):
    assert "version" in user.run("bash", "talkak", "--version").stdout


def test_after_an_uninstall_the_agent_starts_as_typed(user, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(user.folder / "removed/python"))
    Installation(user.home).heal()
    assert user.run("bash", "claude", "hi").stdout == f"<{user.folder}/bin/claude><hi><mark=x>"


def test_a_hook_succeeds_in_silence_with_no_spool(user):
    shutil.rmtree(spool_folder(user.home))
    env = {"TALKAK_SPOOL": str(spool_folder(user.home)), "PATH": os.defpath}
    hook = shlex.quote(str(installed(user.home) / "hook"))
    done = subprocess.run(f"{hook} Stop", shell=True, env=env, input=b"x" * 200_000, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_damaged_files_are_healed_before_the_next_pane(talkak):
    folder = installed(talkak.home)
    sound = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    (folder / "hook").chmod(0o600)
    (folder / "bin/claude").write_text("junk")
    shutil.rmtree(folder / "claude")
    talkak.pane(talkak.project(), "true")
    assert {file: file.read_bytes() for file in sound} == sound
    assert os.access(folder / "hook", os.X_OK)


FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
DIRENV = {"bash": 'eval "$(direnv hook bash)"', "zsh": 'eval "$(direnv hook zsh)"', "fish": "direnv hook fish | source"}


@pytest.mark.parametrize("shell", FILES)
def test_a_panes_command_gets_what_direnv_sets_at_a_prompt(user, shell, monkeypatch):
    allowed = f'[whitelist]\nprefix = ["{user.folder}"]\n'
    user.write({".config/direnv/direnv.toml": allowed, "shop/.envrc": "export MARK=direnv\nPATH_add ~/bin\n"})
    user.write({FILES[shell]: DIRENV[shell] + "\n"})
    monkeypatch.chdir(user.folder / "shop")
    output = user.run(shell, "claude", "hi").stdout
    assert "<--plugin-dir=" in output and output.endswith("<hi><mark=direnv>")


@pytest.mark.parametrize(("first", "second"), [("bash", "fish"), ("bash", "zsh"), ("zsh", "fish")])
@pytest.mark.parametrize("how", ["exec ", ""])
def test_start_up_files_may_start_another_shell(user, first, second, how):
    user.write({".bashrc": "", ".zshrc": SH_START_UP, **START_UP["fish"]})
    user.write({FILES[first]: f"{'' if how else SH_START_UP}{how}{second} -i\n"})
    odd = "it's \\ \\' $HOME (x)\n한글"
    given, typed = user.run(first, "claude", "-p", odd), user.run(first, typed="claude -p hi\n")
    assert (given.returncode, given.stdout.count("<-p>")) == (7, 1) and given.stdout.endswith(f"<-p><{odd}><mark=x>")
    assert "<--plugin-dir=" in given.stdout and "<--plugin-dir=" in typed.stdout


@pytest.mark.parametrize("shell", FILES)
def test_nothing_that_leads_another_shell_to_talkak_stays_in_the_environment(user, shell):
    names = {line.partition("=")[0] for line in user.run(shell, "env").stdout.splitlines()}
    assert "TALKAK_SHIMS" in names and not names & {"ZDOTDIR", "XDG_DATA_DIRS", "TALKAK_COMMAND", "TALKAK_SHELL"}


LAZY = 'claude() { unset -f claude; export MARK=x PATH=$HOME/local:$PATH; claude "$@"; }'


@pytest.mark.parametrize(
    ("shell", "text"),
    [
        *((shell, "alias claude='MARK=x ~/local/claude'") for shell in FILES),
        *((shell, "alias claude='env MARK=x ~/local/claude'") for shell in FILES),
        *((shell, LAZY) for shell in ("bash", "zsh")),
        ("fish", "function claude; set -gx MARK x; set -gxp PATH ~/local; command claude $argv; end"),
    ],
)
def test_an_alias_with_a_variable_and_a_function_that_loads_the_agent_get_the_hooks(user, shell, text):
    user.write({"local/claude": STAND_IN, FILES[shell]: text + "\n"})
    for done in (user.run(shell, "claude", "hi"), user.run(shell, typed="claude hi\n")):
        assert f"<{user.folder}/local/claude><--plugin-dir=" in done.stdout and "<hi><mark=x>" in done.stdout
