"""What a running Claude Code shows of itself in `sessions/PID.json`.

The file says `busy` until subagents and Stop hooks are through, and `idle` for a moment before a queued prompt starts.
"""

import json
import re
from collections.abc import Collection
from pathlib import Path

from talkak.actors.agents import json_lines
from talkak.actors.agents.signals import Signal, Start, text_of

_QUEUE_SECONDS = 0.5  # a turn that starts this soon after the last came from the queue
_TAIL_BYTES = 8 * 2**20


class SessionFile:
    def __init__(self, start: Start) -> None:
        self._home = Path(start.home or Path.home() / ".claude")
        self._file = self._home / "sessions" / f"{start.pid}.json"
        self._status, self._at, self._session = "", 0.0, ""
        self._turn_offset = self._idle_offset = 0  # in the transcript
        self.file: Path | None = self._file

    def read(self, transcript: str | None, subagents: Collection[str]) -> list[Signal]:
        try:
            said = json.loads(self._file.read_bytes())
            status, at, session = said["status"], said["statusUpdatedAt"] / 1000, said["sessionId"]
        except (OSError, ValueError, KeyError, TypeError):
            return []  # not there yet, or half written
        source, signals = f"session file says {status}", []
        if session != self._session:
            self._session, self._turn_offset, self._idle_offset, cwd = session, 0, 0, text_of(said, "cwd")
            path = self._home / "projects" / re.sub(r"[^A-Za-z0-9]", "-", cwd) / f"{session}.jsonl"
            signals += [
                Signal("session", at, source, session=session, transcript=str(path), cwd=cwd, resumed=path.exists())
            ]
        if (status, at) == (self._status, self._at):
            return signals
        if status == "waiting":
            signals += [Signal("dialog", at, source, text=text_of(said, "waitingFor") or "a dialog is open")]
        elif status == "busy":
            if at - self._at > _QUEUE_SECONDS:
                self._turn_offset = self._idle_offset
            signals += [Signal("busy", at, source), Signal("ready", at, source)]
        elif status in ("idle", "shell"):  # `shell` is idle, with a command left in the background
            idle = Signal("idle", at, source, subagents=(), queued=self._queued(transcript))
            signals += [idle, Signal("ready", at, source)]
        self._status, self._at = status, at
        return signals

    def find_session(self, newer_than: float) -> Signal | None:
        return None

    def why_unhooked(self) -> str:
        return ""

    def _queued(self, transcript: str | None) -> bool:
        """True if a prompt was queued in this turn. Some versions fire no hook for a prompt until it starts."""
        path = Path(transcript or "")
        try:
            self._idle_offset = path.stat().st_size
        except (OSError, ValueError):
            return False
        turn_bytes = min(self._idle_offset - self._turn_offset, _TAIL_BYTES)
        return any(json_lines.rows_from_end(path, holding=b'"operation":"enqueue"', most_bytes=turn_bytes))
