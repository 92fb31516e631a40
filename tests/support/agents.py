"""A real `claude` or `codex` in a pane, and one way to script the model behind either.

    agent = start_agent(talkak, "codex")
    agent.turn("Fix it", Write("a.py", "x = 1"), Run("pytest"), Say("Tests pass."))

Each step answers one request to the model. All agents of one kind share a script: with several at work at once, give
each step a `when`, which is text that the request must hold. It needs pty_bridge, claude_wrapper and hook_tailer.
"""

import contextlib
import json
import shlex
import threading
from dataclasses import dataclass, field
from pathlib import Path

from talkak.proto.messages.status import PaneExplain, PaneSend
from talkak.proto.messages.terminal import TerminalKeys
from talkak.proto.messages.workspace import PaneClose
from tests.support.claude_model import Turn
from tests.support.waiting import PATIENCE, eventually

# Every tool runs unasked, but for a command that starts with `true ask`.
CLAUDE_RULES = {"permissions": {"allow": ["Bash", "Edit", "Write"], "ask": ["Bash(true ask)"]}}
CODEX_RULES = 'prefix_rule(pattern = ["true", "ask"], decision = "prompt")\n'
FLAGS = {
    "claude": ["--permission-mode", "manual", "--settings", json.dumps(CLAUDE_RULES)],
    "codex": ["--sandbox", "danger-full-access", "--ask-for-approval", "on-request"],
}
RESTING = ("done", "blocked", "limited", "failed", "idle")


class Stall:
    """Holds a reply open: wait for `reached`, and call `release` to let it end."""

    def __init__(self):
        self.reached, self._released = threading.Event(), threading.Event()
        self.release = self._released.set

    def __call__(self):
        self.reached.set()
        self._released.wait(PATIENCE)


@dataclass(kw_only=True)
class Step:
    when: str = ""
    extra: dict = field(default_factory=dict)  # more fields of the model's `Turn`, such as `usage`

    def tool(self, name, **arguments):
        return {"content": [{"type": "tool_use", "name": name, "input": arguments}]}

    def code(self, function, argument):
        return {"calls": [{"name": "exec", "input": f"text(await tools.{function}({json.dumps(argument)}))"}]}


@dataclass
class Say(Step):
    text: str
    stall: Stall | None = None
    early: bool = False  # stall before the first token

    def claude(self, _):
        return {"content": [{"type": "text", "text": self.text}], "stall": self.stall, "stall_early": self.early}

    def codex(self, _):
        return {"text": self.text, "stall": self.stall, "stall_early": self.early}


@dataclass
class Run(Step):
    command: str
    ask: bool = False  # the agent asks for permission first

    @property
    def line(self):
        return f"true ask && sh -c {shlex.quote(self.command)}" if self.ask else self.command

    def claude(self, _):
        return self.tool("Bash", command=self.line)

    def codex(self, _):
        return self.code("exec_command", {"cmd": self.line, "login": False, "yield_time_ms": 30_000})


@dataclass
class Write(Step):
    """Makes a new file, by a path from the agent's folder."""

    path: str
    text: str

    def claude(self, folder):
        return self.tool("Write", file_path=str(folder / self.path), content=self.text)

    def codex(self, _):
        lines = "".join(f"+{line}\n" for line in self.text.splitlines())
        return self.code("apply_patch", f"*** Begin Patch\n*** Add File: {self.path}\n{lines}*** End Patch")


@dataclass
class Ask(Step):
    """Claude Code opens a dialog. Codex goes on, and takes the next prompt as the answer."""

    question: str
    options: tuple = ("Red", "Blue")

    def claude(self, _):
        options = [{"label": label, "description": label} for label in self.options]
        question = {"question": self.question, "header": "Choice", "options": options, "multiSelect": False}
        return self.tool("AskUserQuestion", questions=[question])

    def codex(self, _):
        questions = [{"title": self.question, "options": list(self.options)}]
        return {"calls": [{"name": "request_user_input_async", "arguments": {"questions": questions}}]}


@dataclass
class Delegate(Step):
    """Starts a subagent in the background."""

    task: str

    def claude(self, _):
        return self.tool("Agent", description="Help", prompt=self.task, run_in_background=True)

    def codex(self, _):
        arguments = {"task_name": self.task.lower(), "message": self.task}
        return {"calls": [{"name": "spawn_agent", "namespace": "collaboration", "arguments": arguments}]}


@dataclass
class Call(Step):
    """Any tool, by the agent's own name for it."""

    name: str
    arguments: dict = field(default_factory=dict)

    def claude(self, _):
        return {"content": [{"type": "tool_use", "name": self.name, "input": self.arguments}]}

    def codex(self, _):
        return self.code(self.name, self.arguments)


@dataclass
class Fail(Step):
    limit: bool = False  # a usage limit, and not an API error

    def claude(self, _):
        return {"status": 429 if self.limit else 500, "headers": {"x-should-retry": "false"}}

    def codex(self, _):
        return {"status": 429, "error": {"type": "usage_limit_reached"}} if self.limit else {"status": 400}


class Agent:
    def __init__(self, instance, name, project, pane):
        self.instance, self.name, self.project, self.pane = instance, name, project, pane
        self.folder = Path(project.folders[0])
        self.model = instance.claude_model if name == "claude" else instance.codex_model

    @property
    def status(self):
        return self.instance.call(PaneExplain(pane=self.pane))

    @property
    def session(self):
        return self.status.session

    def script(self, *steps):
        turns = [getattr(step, self.name)(self.folder) | {"when": step.when} | step.extra for step in steps]
        self.model.turns.extend(Turn(**turn) for turn in turns) if self.name == "claude" else self.model.add(turns)

    def send(self, prompt, *steps):
        """Returns once the agent has taken the prompt."""
        self.script(*steps)
        return self.instance.call(PaneSend(pane=self.pane, text=prompt))

    def turn(self, prompt, *steps, until="done"):
        self.send(prompt, *steps)
        status = self.wait(*RESTING) if until == "done" else self.wait(until)
        assert status.state == until, f"{self.status}\n{self.screen()}"
        return status

    def wait(self, *states):
        return self.instance.wait_for_state(self.pane, *states)

    def keys(self, *keys):
        self.instance.call(TerminalKeys(pane=self.pane, keys=list(keys)))

    def screen(self):
        return self.instance.screen(self.pane)

    def launch(self, *arguments):
        """Type the agent's name in the pane's shell, and wait for its prompt."""
        self.instance.call(PaneSend(pane=self.pane, text=shlex.join([self.name, *arguments])))
        return self.await_prompt()

    def await_prompt(self):
        """Trusts Talkak's hooks in Codex's own review, as a user does the first time."""
        up = ("idle", "thinking", "tool", "done")
        if self.wait("blocked", *up).detail.startswith("review"):
            # A key that comes late is harmless in the input box only if it is an arrow or Enter.
            while "› 2. Trust all" not in self.screen():
                self.keys("Down")
                with contextlib.suppress(AssertionError):
                    eventually(lambda: "› 2. Trust all" in self.screen(), seconds=5)
                assert "Hooks need review" in self.screen(), self.screen()
            eventually(lambda: self.status.state in up or self.keys("Enter"), self.screen)
        return self

    def quit(self):
        self.send("/exit" if self.name == "claude" else "/quit")
        self.wait("shell", "exited")


def start_agent(instance, name="claude", project=None, *, flags=None, typed=True):
    """`flags` replace those of `FLAGS`. Without `typed`, the agent is the pane's command."""
    project, flags = project or instance.project(git=True), FLAGS[name] if flags is None else flags
    (instance.codex_dir / "rules").mkdir(exist_ok=True)
    (instance.codex_dir / "rules/tests.rules").write_text(CODEX_RULES)
    while True:
        pane = instance.pane(project) if typed else instance.pane(project, name, *flags)
        agent = Agent(instance, name, project, pane)
        agent.launch(*flags) if typed else agent.await_prompt()
        settings = instance.claude_dir / ".claude.json"
        if name != "claude" or not agent.status.detail.startswith("trust"):
            return agent
        # A Claude Code that was ending has written its settings over the trust that the folder was given.
        instance.call(PaneClose(pane=pane))
        state = json.loads(settings.read_text())
        state["projects"][str(agent.folder)] = {"hasTrustDialogAccepted": True}
        (instance.claude_dir / "draft").write_text(json.dumps(state))
        (instance.claude_dir / "draft").replace(settings)
