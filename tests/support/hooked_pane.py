"""A pane whose turns are played with no agent: the real hooks fire around real commands and edits."""

import contextlib
import os
import subprocess
import uuid
from pathlib import Path

from talkak.proto.messages.checkpoints import TurnList
from tests.support.hook_source import HookSource


class HookedPane:
    def __init__(self, instance, project, folder=None):
        self.instance, self.project, self.folder = instance, project, Path(folder or project.folders[0])
        self.pane = instance.pane(project, "sleep", "86400", cwd=str(self.folder))
        self.hooks = HookSource(instance, self.pane, project)
        self.session = self.hooks.session
        self._fire("SessionStart", source="startup")

    def _fire(self, event, **fields):
        return self.hooks.fire(event, cwd=str(self.folder), **fields)

    def prompt(self, text="Do it"):
        """Returns what the hook added to the prompt."""
        return self._fire("UserPromptSubmit", prompt=text).stdout.decode()

    def stop(self):
        self._fire("Stop", last_assistant_message="Done.")
        self.instance.wait_for_state(self.pane, "done")

    @contextlib.contextmanager
    def tool(self, name, response=None, **arguments):
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
        self._fire("PreToolUse", **call)
        yield call["tool_use_id"]
        self._fire("PostToolUse", **call, tool_response=response or {"stdout": ""})

    def shell(self, line):
        """As the user would run it, with no hook."""
        subprocess.run(["bash", "-ec", line], cwd=self.folder, env=self.instance.env, check=True, capture_output=True)

    def run(self, line, meanwhile=lambda: None):
        """Returns its exit code. `meanwhile` is called before its end is reported."""
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": uuid.uuid4().hex}
        self._fire("PreToolUse", **call)
        options = {"env": self.instance.env, "cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", line], text=True, errors="replace", **options)
        meanwhile()
        if done.returncode:
            self._fire("PostToolUseFailure", **call, error=f"Exit code {done.returncode}\n{done.stdout}")
        else:
            self._fire("PostToolUse", **call, tool_response={"stdout": done.stdout})
        return done.returncode

    def write(self, path, text):
        with self.tool("Write", file_path=str(self.folder / path)):
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text)

    def turn(self, *lines):
        self.prompt("; ".join(lines))
        for line in lines:
            assert self.run(line) == 0, line
        self.stop()

    def turns(self):
        return self.instance.call(TurnList(pane=self.pane)).turns

    def changed(self):
        """For each turn, the paths of its files."""
        return [[file.path for file in turn.files] for turn in self.turns()]


def contents(folder, skip=(".git",)):
    """Every file's mode and bytes, and every link's target."""
    found = {}
    for top, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in skip]
        for path in (Path(top, name) for name in (*files, *folders)):
            if path.is_symlink() or path.is_file():
                held = path.readlink() if path.is_symlink() else path.read_bytes()
                found[str(path.relative_to(folder))] = (oct(path.lstat().st_mode), held)
    return found
