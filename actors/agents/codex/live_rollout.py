"""What a running Codex shows of itself in files: its rollout, and a lock on each thread that it has open."""

import contextlib
import time
from collections.abc import Collection, Iterator
from pathlib import Path

import psutil

from talkak.actors.agents.codex.rollout import Event, events_after
from talkak.actors.agents.codex.tool_results import signal_fields
from talkak.actors.agents.signals import Signal, Start, text_of

_LIMITS = ("usage_limit", "rate_limit", "quota", "429")


class LiveRollout:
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
        events, self._offset = events_after(self.file, self._offset)
        signals = [signal for event in events if event.at >= self._since for signal in self._signals(event)]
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

    def _signals(self, event: Event) -> Iterator[Signal]:
        """A turn that made a plan ends in a dialog, of which no hook tells."""
        if event.kind == "task_complete" and self._planned:
            yield Signal("dialog", event.at, "rollout has a plan", text="a plan")
        is_plan = text_of(event.payload.get("item"), "type") == "Plan"
        self._planned = is_plan or (self._planned and not _marks_turn(event))
        yield from _signals(event)

    def _has_ended(self, subagent: str) -> bool:
        today = time.strftime("%Y/%m/%d")
        for folder in {self.file.parent if self.file else self._home, self._home / "sessions" / today}:
            for file in folder.glob(f"rollout-*-{subagent}.jsonl"):
                turns = [event for event in events_after(file, 0)[0] if _marks_turn(event)]
                return bool(turns) and "completed_at" in turns[-1].payload
        return False


def _marks_turn(event: Event) -> bool:
    return event.kind in ("task_started", "task_complete", "turn_aborted")


def _is_native(process: psutil.Process) -> bool:
    return Path(process.exe()).name.startswith("codex")


def _child(process: psutil.Process) -> psutil.Process:
    return next(filter(_is_native, process.children(recursive=True)), process)


def _signals(event: Event) -> Iterator[Signal]:
    at, source, item = event.at, f"rollout {event.kind}", event.payload.get("item")
    match event.kind, text_of(item, "type"):
        case "task_started", _:
            yield Signal("busy", at, source)
        case "task_complete", _:
            if isinstance(error := event.payload.get("error"), dict):
                limited = any(word in str(error.get("codex_error_info")) for word in _LIMITS)
                yield Signal("limited" if limited else "failed", at, source, text=text_of(error, "message"))
            yield Signal("idle", at, source)
        case "turn_aborted", _:
            yield Signal("interrupted", at, source)
            yield Signal("idle", at, source)
        case "item_completed", "SubAgentActivity" if text_of(item, "kind") in ("started", "completed"):
            started, subagent = text_of(item, "kind") == "started", text_of(item, "agent_thread_id")
            yield Signal("subagent_started" if started else "subagent_ended", at, source, subagent=subagent)
        case "item_completed", _ if result := signal_fields(item):
            # A command that outlives its call has no hook for its end.
            # The rollout cuts its times to milliseconds, which would put the end before the command's last write.
            yield Signal("tool_ended", at + 0.001, source, tool_id=text_of(item, "id"), **result)
