"""An agent made of its hooks alone. Its tools really run, between the hooks that an agent would fire."""

import subprocess
import uuid
from contextlib import closing
from pathlib import Path

from talkak.proto.messages.checkpoints import CheckpointTake
from talkak.proto.messages.receipts import ReceiptList, ReceiptsChanged
from tests.support.hook_source import HookSource
from tests.support.hooks import HookRun
from tests.support.waiting import PATIENCE

CARD = '\n<dk-summary>{"kind": "recap", "headline": "Done"}</dk-summary>'


class HookAgent:
    def __init__(self, instance, project):
        self.instance, self.project, self.folder = instance, project, Path(project.folders[0])
        self.pane = instance.pane(project, "sleep", "86400")
        self.source = HookSource(instance, self.pane, project)
        self.session = self.source.session
        self.source.fire("SessionStart", source="startup")
        instance.call(CheckpointTake(folder=str(self.folder)))

    def prompt(self, text="Go on"):
        self.source.fire("UserPromptSubmit", prompt=text)

    def write(self, name, text):
        file = self.folder / name
        call = self._begin("Write", file_path=str(file), content=text)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        self.source.fire("PostToolUse", **call, tool_response={})

    def run(self, line, meanwhile=lambda: None):
        call = self._begin("Bash", command=line)
        options = {"env": self.instance.env, "cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", line], text=True, **options)
        meanwhile()
        if done.returncode:
            self.source.fire("PostToolUseFailure", **call, error=f"Exit code {done.returncode}\n{done.stdout}")
        else:
            self.source.fire("PostToolUse", **call, tool_response={"stdout": done.stdout})
        return done.stdout

    def stop(self, reply):
        """Ends the turn. Returns the words that the agent is sent back with, if any."""
        fields = {"pane": self.pane, "session_id": self.session, "last_assistant_message": reply}
        answer = HookRun(self.instance, self.project, "claude", "Stop", **fields).output()
        assert "systemMessage" not in answer, answer
        self.source.fire("Stop", last_assistant_message=reply)
        return answer.get("reason", "")

    def claim(self, reply):
        """Ends the turn, and returns the one receipt of its reply."""
        sent_back = self.stop(reply + CARD)
        (receipt,) = self.receipts()
        assert receipt.bounced == bool(sent_back)
        return receipt

    def receipts(self):
        return self.instance.call(ReceiptList(pane=self.pane, current=True)).receipts

    def announced_after(self, change):
        """Calls `change`, and returns the next receipt that is published unasked."""
        last = max(receipt.revision for receipt in self.receipts())
        with closing(self.instance.client.events(ReceiptsChanged, PATIENCE)) as events:
            next(event for event in events if event is None)  # an earlier event may still be on its way
            change()
            return next(r for event in events if event for r in event.receipts if r.revision > last)

    def _begin(self, tool, **arguments):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
        self.source.fire("PreToolUse", **call)
        return call
