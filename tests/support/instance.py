"""One isolated Talkak: a scratch HOME and TALKAK_HOME, a clean environment, and scripted models on loopback."""

import configparser
import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil

from talkak.proto.client import Client
from talkak.proto.errors import TimedOut
from talkak.proto.host.paths import Home
from talkak.proto.messages.actor import ACTORS, Ping
from talkak.proto.messages.status import PaneState, StatusList
from talkak.proto.messages.terminal import TerminalRead
from talkak.proto.messages.workspace import PaneNew, ProjectAdd
from tests.support import claude_model, codex_model
from tests.support.programs import REPO, agent_clis
from tests.support.waiting import PATIENCE, eventually

TALKAK = str(Path(sys.executable).with_name("talkak"))
API_KEY = "sk-ant-dummy-" + "0" * 22
CODEX_CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.daemon_auto_start = false

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


class Instance:
    def __init__(self, root, *, talkak_home="talkak", claude="claude"):
        self.root = Path(root).resolve()
        self.user = self.root / "home"
        self.home = Home.at(self.root / talkak_home)
        self.bin = self.user / "bin"  # first on PATH; holds the real agent CLIs
        self.claude_dir, self.codex_dir = self.user / ".claude", self.user / ".codex"
        self.claude_model, self.codex_model = claude_model.ScriptedModel(), codex_model.ScriptedModel()
        self.command = TALKAK
        self.client = Client(self.home)
        self._numbers = itertools.count(1)
        for folder in (self.bin, self.claude_dir, self.codex_dir, self.root / "tmp", self.home.root):
            folder.mkdir(parents=True, exist_ok=True)
        for model in (self.claude_model, self.codex_model):
            threading.Thread(target=model.serve_forever, args=(0.1,), daemon=True).start()
        for name, program in (("claude", agent_clis()[claude]), ("codex", agent_clis()["codex"])):
            (self.bin / name).symlink_to(program)
        (self.bin / "tmux").symlink_to(os.environ.get("TALKAK_TEST_TMUX") or shutil.which("tmux"))
        self.env = {
            "PATH": f"{self.bin}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.user),
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "TMPDIR": str(self.root / "tmp"),
            "TALKAK_HOME": str(self.home.root),
            "CLAUDE_CONFIG_DIR": str(self.claude_dir),
            "ANTHROPIC_BASE_URL": self.claude_model.url,
            "ANTHROPIC_API_KEY": API_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CODEX_HOME": str(self.codex_dir),
            "MOCK_KEY": "dummy",
        }
        self._write_user_files()

    def _write_user_files(self):
        # /etc/profile resets PATH in a login shell, which could expose an agent CLI of the machine's own.
        (self.user / ".bash_profile").write_text("source ~/.bashrc\n")
        (self.user / ".bashrc").write_text("PATH=\"$HOME/bin:$PATH\"\nPS1='$ '\n")
        (self.user / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        )
        onboarded = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [API_KEY[-20:]], "rejected": []},
        }
        (self.claude_dir / ".claude.json").write_text(json.dumps(onboarded | {"projects": {}}))
        (self.codex_dir / "config.toml").write_text(CODEX_CONFIG.format(port=self.codex_model.server_port))

    def up(self, *actors):
        """Start every actor, or only the named ones with the bus and the workspace. Tasks and checkpoints follow."""
        wanted = {"bus", "workspace", *(actors or ACTORS)}
        wanted |= {"tasks"} if {"pty_bridge", "claude_wrapper"} <= wanted else set()
        wanted |= {"checkpoints"} if {"gatekeeper", "hook_tailer"} <= wanted else set()
        self.env.pop("TALKAK_SUPERVISORD_CONF", None)
        if wanted != set(ACTORS):
            conf = configparser.RawConfigParser()
            conf.read(REPO / "supervisord.conf")
            for name in set(ACTORS) - wanted:
                conf.remove_section(f"program:{name}")
            self.env["TALKAK_SUPERVISORD_CONF"] = str(self.root / "supervisord.conf")
            with (self.root / "supervisord.conf").open("w") as file:
                conf.write(file)
        self.run("up")
        return self

    def run(self, *arguments, check=True, stdin="", cwd=None):
        """Run the real `talkak` command."""
        done = subprocess.run(
            [self.command, *map(str, arguments)],
            env=self.env,
            cwd=cwd or self.user,
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, f"talkak {arguments}: {done.stderr}"
        return done

    def json(self, *arguments, **options):
        split = arguments.index("--") if "--" in arguments else len(arguments)
        return json.loads(self.run(*arguments[:split], "--json", *arguments[split:], **options).stdout)

    def fails(self, *arguments, **options):
        """Return the one line that a failing command printed."""
        done = self.run(*arguments, check=False, **options)
        assert done.returncode != 0, done.stdout
        assert done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    def call(self, request, **options):
        return self.client.call(request, **({"seconds": max(PATIENCE, request.patience)} | options))

    def git(self, folder, *arguments):
        done = subprocess.run(["git", *map(str, arguments)], cwd=folder, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def folder(self, name=None, *, git=False):
        """A new folder that both agents trust; with `git`, a repo with one commit."""
        folder = self.root / "work" / (name or f"project{next(self._numbers)}")
        folder.mkdir(parents=True)
        self.trust(folder)
        if git:
            (folder / "README.md").write_text(f"# {folder.name}\n")
            for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
                self.git(folder, *arguments)
        return folder

    def trust(self, folder):
        state = json.loads((self.claude_dir / ".claude.json").read_text())
        state["projects"][str(folder)] = {"hasTrustDialogAccepted": True}
        (self.claude_dir / "draft").write_text(json.dumps(state))
        (self.claude_dir / "draft").replace(self.claude_dir / ".claude.json")
        with (self.codex_dir / "config.toml").open("a") as config:
            config.write(f'\n[projects.{json.dumps(str(folder), ensure_ascii=False)}]\ntrust_level = "trusted"\n')

    def project(self, name=None, *, git=False):
        return self.call(ProjectAdd(folder=str(self.folder(name, git=git))))

    def pane(self, project, *command, **options):
        return self.call(PaneNew(project=project.id, command=list(command), **options)).id

    def screen(self, pane):
        return self.call(TerminalRead(pane=pane)).text

    def wait_for_text(self, pane, text):
        eventually(lambda: text in self.screen(pane), lambda: f"{text!r} is not on:\n{self.screen(pane)}")

    def wait_for_state(self, pane, *states):
        with contextlib.suppress(TimedOut):
            for snapshot in self.client.snapshots(StatusList(), PaneState, PATIENCE):
                if found := [s for s in snapshot.statuses if s.pane == pane and s.state in states]:
                    return found[0]
        raise AssertionError(f"no {states} in {self.call(StatusList())}:\n{self.screen(pane)}")

    def kill(self, actor):
        """SIGKILL one actor, and wait until supervisord has brought it back."""
        pid = self.call(Ping(), to=actor).pid
        os.kill(pid, signal.SIGKILL)
        self.await_successor(actor, pid)

    def await_successor(self, actor, pid):
        eventually(lambda: self.call(Ping(), to=actor).pid != pid)

    def logs(self):
        return "".join(
            f"== {log.name}\n{log.read_text(errors='replace')}" for log in sorted(self.home.logs.glob("*.log"))
        )

    def processes(self, command="", argument=None):
        """Those with `command` in their command line that descend from this instance, known by their scratch HOME."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.user):
                    arguments = process.cmdline()
                    if command in " ".join(arguments) and argument in (None, *arguments):
                        found.append(process)
        return found

    def close(self):
        self.client.close()
        while processes := self.processes():
            for process in processes:
                with contextlib.suppress(psutil.Error):
                    process.kill()
        for model in (self.claude_model, self.codex_model):
            model.shutdown()
            model.server_close()
        shutil.rmtree(self.home.runtime, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
