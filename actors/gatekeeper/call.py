"""One run of the hook program, and the lines that answer it. `hook_program` describes the protocol."""

import importlib
import json
from types import ModuleType
from typing import NamedTuple

from talkak.actors.agents.hook_output import Json, refuse
from talkak.actors.gatekeeper.risk.policy import Policy

QUEUE = b"queue"
DIALOG_SECONDS = 6 * 86400  # below the agents' own timeout for the hook


class Call(NamedTuple):
    id: str
    at: float
    agent: str
    event: str
    pane: str
    project: str
    variables: dict[str, str]
    payload: Json

    @staticmethod
    def decode(request: bytes) -> "Call":
        key, at, agent, event, pane, project, home, scratch, text = request.decode(errors="replace").split("\0", 8)
        payload = json.loads(text)
        if not isinstance(payload, dict):
            raise ValueError("a hook's payload is a JSON object")
        variables = {name: value for name, value in (("HOME", home), ("TMPDIR", scratch)) if value}
        return Call(f"i{key}", float(at), agent, event, pane, project, variables, payload)

    @property
    def answers(self) -> ModuleType:
        return vendor_module(self.agent, "answers")

    @property
    def session(self) -> str:
        return str(self.payload.get("session_id", ""))

    @property
    def cwd(self) -> str:
        return str(self.payload.get("cwd", "/"))

    def risks(self, policy: Policy) -> list[str]:
        from talkak.actors.gatekeeper.risk.rules import risks

        command = self.answers.command_of(self.payload)
        return risks(command, self.cwd, self.variables, policy) if command else []


def vendor_module(agent: str, name: str) -> ModuleType:
    return importlib.import_module(f"talkak.actors.agents.{agent}.{name}")


def say(output: Json | None = None) -> bytes:
    return b"say " + _encoded(output)


def hold(deadline: float, output: Json | None = None) -> bytes:
    return b"hold %r %s" % (deadline, _encoded(output))


def stop_risky(call: Call, risks: list[str], policy: Policy) -> bytes:
    """Have the agent ask its user. If it cannot, keep the hook waiting, and refuse when the time is up."""
    reasons = "; ".join(risks)
    if question := call.answers.ask_user(f"Talkak: {reasons}."):
        return say(question)
    late = f"Not run. It needs the user's approval ({reasons}), and none came in time. Ask the user."
    return hold(call.at + policy.wait_seconds, refuse(call.event, late))


def unchecked(cause: str) -> Json:
    return {"systemMessage": f"Talkak let this reply through unchecked: {cause}."}


def _encoded(output: Json | None) -> bytes:
    return json.dumps(output).encode() if output else b""
