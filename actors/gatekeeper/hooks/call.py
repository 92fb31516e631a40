"""One run of the hook program, and the lines that answer it. `hook_program` describes the protocol."""

import importlib
import json
from types import ModuleType
from typing import NamedTuple

from talkak.actors.agents.hook_output import Json, refuse
from talkak.actors.gatekeeper.risk.policy import Policy

QUEUE = b"queue"
DIALOG_SECONDS = 6 * 86400  # below the agents' own timeout for the hook


class HookInvocation(NamedTuple):
    id: str
    at: float
    agent: str
    event: str
    pane: str
    project: str
    variables: dict[str, str]
    payload: Json
    attended: bool = True  # the agent is the pane's own, and can open a dialog; a headless or nested run cannot

    @staticmethod
    def decode(request: bytes) -> "HookInvocation":
        key, at, agent, event, pane, project, home, scratch, text = request.decode(errors="replace").split("\0", 8)
        payload = json.loads(text)
        if not isinstance(payload, dict):
            raise ValueError("a hook's payload is a JSON object")
        variables = {name: value for name, value in (("HOME", home), ("TMPDIR", scratch)) if value}
        agent, _, mode = agent.partition(" ")
        attended = mode not in ("headless", "nested")
        return HookInvocation(f"i{key}", float(at), agent, event, pane, project, variables, payload, attended)

    @property
    def answers(self) -> ModuleType:
        return vendor_module(self.agent, "hook_replies")

    @property
    def session(self) -> str:
        return str(self.payload.get("session_id", ""))

    @property
    def cwd(self) -> str:
        return str(self.payload.get("cwd", "/"))

    @property
    def guards_command(self) -> bool:
        """True if a command runs unless this hook stops it."""
        return self.event in self.answers.COMMAND_EVENTS and bool(self.answers.command_of(self.payload))

    @property
    def asks_user(self) -> bool:
        return self.attended and bool(self.answers.asks_user(self.event, self.payload))

    @property
    def dialog_while_waiting(self) -> bool:
        return self.event == "PermissionRequest" and bool(self.answers.dialog_while_waiting(self.payload))

    def risks(self, policy: Policy) -> list[str]:
        if not (command := self.answers.command_of(self.payload)):
            return []
        try:
            from talkak.actors.gatekeeper.risk.rules import risks

            return risks(command, self.cwd, self.variables, policy, powershell=self.answers.is_powershell(self.payload))
        except Exception as error:  # whatever failed, a command that was not checked must wait
            return [f"Could not be checked: {type(error).__name__}: {error}"]


def vendor_module(agent: str, name: str) -> ModuleType:
    return importlib.import_module(f"talkak.actors.agents.{agent}.{name}")


def say(output: Json | None = None) -> bytes:
    return b"say " + _encoded(output)


def hold(deadline: float, output: Json | None = None) -> bytes:
    return b"hold %r %s" % (deadline, _encoded(output))


def stop_risky(call: HookInvocation, risks: list[str], policy: Policy) -> bytes:
    """Have the agent ask its user. If it cannot, keep the hook waiting, and refuse when the time is up."""
    reasons = "; ".join(risks)
    if call.attended and (question := call.answers.ask_user(call.event, f"Talkak: {reasons}.")):
        return say(question)
    late = f"Not run. It needs the user's approval ({reasons}), and none came in time. Ask the user."
    return hold(call.at + policy.wait_seconds, refuse(call.event, late))


def unchecked(cause: str) -> Json:
    return {"systemMessage": f"Talkak let this reply through unchecked: {cause}."}


def _encoded(output: Json | None) -> bytes:
    return json.dumps(output).encode() if output else b""
