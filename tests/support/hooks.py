"""Runs the waiting hooks as an agent does: the installed definition, by a shell, with the payload on stdin."""

import json
import subprocess

from talkak.actors.agents.manifest import vendor
from talkak.proto.errors import TimedOut
from talkak.proto.messages.inbox import InboxChanged, InboxList
from talkak.proto.messages.status import StatusList
from tests.support.children import spawn
from tests.support.waiting import PATIENCE


class HookRun:
    """Nothing is ever executed: `command` only travels in the payload."""

    def __init__(self, instance, project, agent, event, command=None, *, pane="p1", shell="sh", env=(), **fields):
        (group,) = vendor(agent).launch.gate_hooks(instance.home)[event]
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": project.folders[0]}
        if command is not None:
            payload |= {"tool_name": "Bash", "tool_input": {"command": command}}
        self.process = spawn(
            [shell, "-c", group["hooks"][0]["command"]],
            env=instance.env | {"TALKAK_PANE_ID": pane, "TALKAK_PROJECT_ID": project.id} | dict(env),
            cwd=project.folders[0],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        with self.process.stdin as stdin:
            stdin.write(json.dumps(payload | fields).encode())

    def output(self):
        """What it printed once it has ended, without the `hookSpecificOutput` wrapping; empty if nothing."""
        with self.process.stdout as stdout:
            printed = stdout.read()
        assert self.process.wait() == 0, printed
        output = json.loads(printed or "{}")
        return output.get("hookSpecificOutput", output)


def wait_for_items(instance, count=1, where=lambda item: True):
    """The inbox's items that fit, once there are exactly so many."""
    inboxes = instance.client.snapshots(InboxList(), InboxChanged, PATIENCE)
    try:
        return next(items for inbox in inboxes if len(items := list(filter(where, inbox.items))) == count)
    except TimedOut:
        waiting, statuses = instance.call(InboxList()), instance.call(StatusList()).statuses
        screens = [f"{status}\n{instance.screen(status.pane)}" for status in statuses]
        raise AssertionError("\n".join([f"not {count} of {waiting}", *screens])) from None
