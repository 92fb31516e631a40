"""What a running Codex shows of itself in files: its rollout, and a lock on each thread that it has open."""

import contextlib
import json
import mmap
import time
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

import psutil

from talkak.actors.agents.signals import Json, Signal, Start, text_of

# The state is at a rollout's end, so a long past need not be read.
_TAIL_BYTES = 2**20
_LIMITS = ("usage_limit", "rate_limit", "quota", "429")


class Rollout:
    def __init__(self, start: Start, since: float) -> None:
        self._start, self._since = start, since
        self._home = Path(start.home or Path.home() / ".codex")
        self.file: Path | None = None
        self._offset = 0
        self._planned = False

    def read(self, transcript: str | None, subagents: Collection[str]) -> list[Signal]:
        if not transcript:
            return []
        if Path(transcript) != self.file:
            self.file, self._offset = Path(transcript), 0
        rows, self._offset = _events(self.file, self._offset)
        signals = [signal for at, event in rows if at >= self._since for signal in self._signals(at, event)]
        # A subagent that meets an API error fires no hook.
        ended = (subagent for subagent in subagents if self._has_ended(subagent))
        return [*signals, *(Signal("subagent_ended", time.time(), "its rollout ended", subagent=s) for s in ended)]

    def find_session(self, newer_than: float) -> Signal | None:
        """Codex fires SessionStart only at the first prompt, also after /clear and a resume."""
        with contextlib.suppress(psutil.Error, OSError, ValueError):
            process = psutil.Process(self._start.pid)
            # Installed by npm, Codex is the child of a script.
            files = [Path(file.path) for file in (process if _is_native(process) else _child(process)).open_files()]
            at, thread = max((f.stat().st_mtime, f.stem) for f in files if f.parent.name == "thread-writer-locks")
            rollout = next((str(file) for file in files if thread in file.name and file.suffix == ".jsonl"), None)
            if at > newer_than:
                return Signal(
                    "session",
                    at,
                    "Codex opened a conversation",
                    session=thread,
                    transcript=rollout,
                    resumed=bool(rollout),
                )
        return None

    def why_unhooked(self) -> str:
        with contextlib.suppress(OSError):
            trusted = any(b"<session-flags>" in file.read_bytes() for file in self._home.glob("*config.toml"))
            if not trusted and "--dangerously-bypass-hook-trust" not in (self._start.flags or ()):
                return "Talkak's hooks are not trusted yet. Start codex again, and trust them in its review."
        return ""

    def _signals(self, at: float, event: Json) -> Iterator[Signal]:
        """A turn that made a plan ends in a dialog, of which no hook tells."""
        if event["type"] == "task_complete" and self._planned:
            yield Signal("dialog", at, "rollout has a plan", text="a plan")
        self._planned = text_of(event.get("item"), "type") == "Plan" or (self._planned and not _marks_turn(event))
        yield from _signals(at, event)

    def _has_ended(self, subagent: str) -> bool:
        today = time.strftime("%Y/%m/%d")
        for folder in {self.file.parent if self.file else self._home, self._home / "sessions" / today}:
            for file in folder.glob(f"rollout-*-{subagent}.jsonl"):
                turns = [event for _, event in _events(file, 0)[0] if _marks_turn(event)]
                return bool(turns) and "completed_at" in turns[-1]
        return False


def _marks_turn(event: Json) -> bool:
    return event["type"] in ("task_started", "task_complete", "turn_aborted")


def _is_native(process: psutil.Process) -> bool:
    return Path(process.exe()).name.startswith("codex")


def _child(process: psutil.Process) -> psutil.Process:
    return next(filter(_is_native, process.children(recursive=True)), process)


def _events(file: Path, offset: int) -> tuple[list[tuple[float, Json]], int]:
    """The events in the whole lines from `offset` on, and the offset after them."""
    try:
        if (size := file.stat().st_size) == offset:
            return [], offset
        with file.open("rb") as stream:
            offset = stream.seek(offset if 0 < offset < size else max(0, size - _TAIL_BYTES))
            lines, newline, _ = stream.read().rpartition(b"\n")
    except OSError:
        return [], offset
    events = []
    for line in lines.split(b"\n"):
        if b'"event_msg"' in line[:200]:
            with contextlib.suppress(ValueError, KeyError, TypeError):
                row = json.loads(line)
                if text_of(row["payload"], "type"):
                    events.append((datetime.fromisoformat(row["timestamp"]).timestamp(), row["payload"]))
    return events, offset + len(lines) + len(newline)


def _signals(at: float, event: Json) -> Iterator[Signal]:
    source, item = f"rollout {event['type']}", event.get("item")
    match event["type"], text_of(item, "type"):
        case "task_started", _:
            yield Signal("busy", at, source)
        case "task_complete", _:
            if isinstance(error := event.get("error"), dict):
                limited = any(word in str(error.get("codex_error_info")) for word in _LIMITS)
                yield Signal("limited" if limited else "failed", at, source, text=text_of(error, "message"))
            yield Signal("idle", at, source)
        case "turn_aborted", _:
            yield Signal("interrupted", at, source)
            yield Signal("idle", at, source)
        case "item_completed", "SubAgentActivity" if text_of(item, "kind") in ("started", "completed"):
            started, subagent = text_of(item, "kind") == "started", text_of(item, "agent_thread_id")
            yield Signal("subagent_started" if started else "subagent_ended", at, source, subagent=subagent)
        case "item_completed", _ if result := item_result(item):
            # A command that outlives its call has no hook for its end.
            yield Signal("tool_ended", at, source, tool_id=text_of(item, "id"), **result)


def find_item(transcript: str, tool_id: str) -> Json | None:
    with (
        contextlib.suppress(OSError, ValueError, KeyError, TypeError),
        Path(transcript).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as rows,
    ):
        end = len(rows)
        while (found := rows.rfind(f'"id":"{tool_id}"'.encode(), 0, end)) >= 0:
            end = rows.rfind(b"\n", 0, found) + 1
            if isinstance(item := json.loads(rows[end : rows.find(b"\n", found)])["payload"].get("item"), dict):
                return item
    return None


def item_result(item: object) -> Json:
    """The fields of a `tool_ended` signal, for a command that ran or a patch that applied."""
    match item:
        case {"type": "CommandExecution", "command": [*_, str(text)], "exit_code": int(code), "cwd": str(cwd)}:
            if text_of(item, "status") != "declined":
                ran = {"text": text, "exit_code": code, "workdir": unquote(urlsplit(cwd).path)}
                return ran | {"effect": "command", "tool": "Bash", "output": text_of(item, "aggregated_output")}
        case {"type": "FileChange", "status": "completed", "changes": dict(changes)}:
            moved = filter(None, (text_of(change, "move_path") for change in changes.values()))
            return {"effect": "edit", "tool": "apply_patch", "paths": (*changes, *moved)}
    return {}
