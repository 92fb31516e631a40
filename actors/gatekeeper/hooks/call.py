"""One run of the hook program, and the lines that answer it. `hook_program` describes the protocol."""

import json
from typing import NamedTuple

from talkak.actors.agents.hook_events import HookEvent, HookReply, Hooks
from talkak.actors.agents.manifest import vendor
from talkak.actors.gatekeeper.risk.lookup import LookNeeded
from talkak.actors.gatekeeper.risk.policy import Policy

QUEUE, NO_REPLY = b"queue", b"say "
DIALOG_SECONDS = 6 * 86400  # below the agents' own timeout for the hook


class HookInvocation(NamedTuple):
    id: str
    at: float
    agent: str
    event: HookEvent
    pane: str
    project: str
    variables: dict[str, str]
    attended: bool = True  # the agent is the pane's own, and can open a dialog; a headless or nested run cannot
    tool_folder: str | None = None  # where the tool runs, if that had to be looked up; see `tool_folder`
    added_folders: tuple[str, ...] = ()  # those that the agent was given beyond its own

    @staticmethod
    def decode(request: bytes) -> "HookInvocation":
        """Raises `ValueError` for a request that makes no sense."""
        key, at, agent, name, pane, project, home, scratch, text = request.decode(errors="replace").split("\0", 8)
        agent, mode, added, *_ = [*agent.split(" ", 2), "", ""]
        hooks, payload = hooks_of(agent), json.loads(text)
        if name not in hooks.EVENTS or not isinstance(payload, dict):
            raise ValueError("a hook has a known event and a JSON object")
        variables = {name: value for name, value in (("HOME", home), ("TMPDIR", scratch)) if value}
        event, attended = hooks.decode(name, payload), mode not in ("headless", "nested")
        folders = tuple(folder for folder in added.split("\n") if folder.startswith("/"))
        return HookInvocation(f"i{key}", float(at), agent, event, pane, project, variables, attended, None, folders)

    @property
    def cwd(self) -> str:
        return self.event.cwd

    @property
    def guards_command(self) -> bool:
        """True if a command runs unless this hook stops it."""
        return self.event.kind == "before_tool" and bool(self.event.command)

    @property
    def asks_user(self) -> bool:
        return self.attended and self.event.asks_user

    def risks(self, policy: Policy, *, at_once: bool = False) -> list[str]:
        """With `at_once`, it raises `LookNeeded` in place of a slow look at the disk."""
        if not self.event.command:
            return []
        try:
            from talkak.actors.gatekeeper.risk.rules import risks

            event, policy = self.event, policy._replace(added=self.added_folders)
            return risks(event.command, self.cwd, self.variables, policy, powershell=event.powershell, at_once=at_once)
        except LookNeeded:
            raise
        except Exception as error:  # whatever failed, a command that was not checked must wait
            return [f"Could not be checked: {type(error).__name__}: {error}"]

    def say(self, reply: HookReply | None) -> bytes:
        """The line that ends the hook."""
        return NO_REPLY + printed(self.agent, self.event, reply)

    def hold(self, seconds: float, late: HookReply | None = None) -> bytes:
        """The line that keeps the hook waiting, and has it give the `late` reply when the time is up."""
        return b"hold %r %s" % (self.at + seconds, printed(self.agent, self.event, late))


def hooks_of(agent: str) -> Hooks:
    if not (hooks := vendor(agent).hooks):
        raise LookupError(f"{agent} has no waiting hooks.")
    return hooks


def printed(agent: str, event: HookEvent, reply: HookReply | None) -> bytes:
    """The reply in the agent's own format."""
    output = hooks_of(agent).encode(event, reply) if reply else None
    return json.dumps(output).encode() if output else b""


def stop_risky(call: HookInvocation, risks: list[str], policy: Policy) -> bytes:
    """Have the agent ask its user. If it cannot, keep the hook waiting, and refuse when the time is up."""
    reasons = "; ".join(risks)
    if call.attended and (question := call.say(HookReply("ask", f"Talkak: {reasons}."))) != NO_REPLY:
        return question
    late = f"Not run. It needs the user's approval ({reasons}), and none came in time. Ask the user."
    return call.hold(policy.wait_seconds, HookReply("deny", late))


def unchecked(cause: str) -> HookReply:
    return HookReply("finish", note=f"Talkak let this reply through unchecked: {cause}.")
