"""Fires hooks through the installed hook script, as an agent would, with no agent."""

import json
import subprocess
import uuid

from talkak.actors.agents.hook_definitions import recording_hook
from talkak.actors.agents.launching import installed
from talkak.actors.agents.spool import spool_folder
from tests.support.children import spawn


class HookSource:
    """Stands for an agent in `pane`. Its process only sleeps, and `Instance.close` ends it."""

    def __init__(self, instance, pane, project, agent="claude", mode="interactive"):
        self.pane, self.session = pane, str(uuid.uuid4())
        self.process = spawn(["sleep", "86400"], env=instance.env)
        self._common = {"session_id": self.session, "cwd": project.folders[0]}
        self._common["transcript_path"] = str(instance.root / f"{self.session}.jsonl")
        self.env = instance.env | {
            "TALKAK_PANE_ID": pane,
            "TALKAK_PROJECT_ID": project.id,
            "TALKAK_AGENT": agent,
            "TALKAK_LAUNCH": f"{agent} {self.process.pid} {mode}",
            "TALKAK_HOOK": str(installed(instance.home) / "hook"),
            "TALKAK_SPOOL": str(spool_folder(instance.home)),
        }

    def fire(self, event, **fields):
        return self.fire_bytes(event, json.dumps(self._common | {"hook_event_name": event} | fields).encode())

    def fire_bytes(self, event, payload):
        command = recording_hook(event)["hooks"][0]["command"]
        return subprocess.run(["/bin/sh", "-c", command], input=payload, env=self.env, capture_output=True, check=True)

    def command(self, line, output=""):
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": uuid.uuid4().hex}
        self.fire("PreToolUse", **call)
        self.fire("PostToolUse", **call, tool_response={"stdout": output})

    def end(self):
        self.process.kill()
        self.process.wait()
