"""Small Claude Code transcripts, written row by row."""

import json
import re
import time
import uuid
from datetime import UTC, datetime

from talkak.proto.messages.actor import CatchUp


class Transcript:
    def __init__(self, instance, folder, *, at=None, session=None):
        self.session, self.cwd = session or str(uuid.uuid4()), str(folder)
        self.at = time.time() if at is None else at
        self.path = instance.claude_dir / "projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)[-200:]
        self.path.mkdir(parents=True, exist_ok=True)
        self.path /= f"{self.session}.jsonl"

    def line(self, kind, content, *, message=None, **fields):
        self.at += 0.001
        row = {
            "type": kind,
            "message": {"role": kind, "content": content, **(message or {})},
            "uuid": str(uuid.uuid4()),
            "timestamp": datetime.fromtimestamp(self.at, UTC).isoformat(),
            "cwd": self.cwd,
            "sessionId": self.session,
        }
        return json.dumps(row | fields).encode() + b"\n"

    def append(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def prompt(self, text):
        return self.append(self.line("user", text))

    def reply(self, text, *, output=5, model="claude-opus"):
        message = {"id": uuid.uuid4().hex, "model": model, "stop_reason": "end_turn"}
        usage = {"usage": {"input_tokens": 1, "output_tokens": output}}
        return self.append(self.line("assistant", [{"type": "text", "text": text}], message=message | usage))

    def call(self, tool, **arguments):
        self.last_call = f"toolu_{uuid.uuid4().hex}"
        block = {"type": "tool_use", "id": self.last_call, "name": tool, "input": arguments}
        return self.append(self.line("assistant", [block]))

    def result(self, output, *, failed=False, details=None):
        block = {"type": "tool_result", "tool_use_id": self.last_call, "content": output, "is_error": failed}
        return self.append(self.line("user", [block], toolUseResult=details))

    def command(self, line, output="", *, exit_code=0):
        self.call("Bash", command=line)
        if exit_code:
            return self.result(f"Exit code {exit_code}\n{output}", failed=True)
        return self.result(output, details={"stdout": output})

    def edit(self, path, old, new):
        return self.call("Edit", file_path=f"{self.cwd}/{path}", old_string=old, new_string=new).result("Updated.")

    def fork(self, instance):
        fork = Transcript(instance, self.cwd, at=self.at + 1)
        return fork.append(self.path.read_bytes().replace(self.session.encode(), fork.session.encode()))


def caught_up(instance):
    """As `talkak sync`, for the record alone."""
    backlog = instance.call(CatchUp(), to="transcript_scanner")
    while backlog.done < backlog.total:
        time.sleep(0.02)
        backlog = instance.call(CatchUp(look=False), to="transcript_scanner")
    return backlog
