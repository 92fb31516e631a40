"""What a running Codex shows of itself in files: its rollout, and a lock on each thread that it has open."""

import contextlib
import time
from collections.abc import Collection, Iterator
from dataclasses import replace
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
        self._planned = self._reviewed = self._pursues_goal = False
        self._thread = ""  # the one that `find_session` last told of

    def read(self, transcript: str | None, subagents: Collection[str]) -> list[Signal]:
        # A conversation that starts with /review fires no SessionStart, which would name its rollout.
        if not (file := Path(transcript) if transcript else self._rollout_of(self._thread)):
            return []
        if file != self.file:
            self.file, self._offset = file, 0
        events, self._offset = events_after(file, self._offset)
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
                self._thread = thread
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
        """No hook tells of the dialog that follows a plan, nor of the end of a review."""
        if event.kind == "task_complete" and self._planned:
            yield Signal("dialog", event.at, "rollout has a plan", text="a plan")
        if event.kind == "task_complete" and self._reviewed:
            yield Signal("stop", event.at, "rollout has the end of a review")
        item = text_of(event.payload.get("item"), "type")
        self._planned = item == "Plan" or (self._planned and not _marks_turn(event))
        self._reviewed = item == "ExitedReviewMode" or (self._reviewed and not _marks_turn(event))
        if event.kind == "task_started":
            self._pursues_goal = text_of(event.payload.get("turn_attribution"), "turn_trigger") == "goal"
        # Under /goal, Codex starts the next turn by itself a moment later.
        yield from (replace(signal, queued=self._pursues_goal) for signal in _signals(event))

    def _has_ended(self, subagent: str) -> bool:
        file = self._rollout_of(subagent)
        turns = [event for event in events_after(file, 0)[0] if _marks_turn(event)] if file else []
        return bool(turns) and "completed_at" in turns[-1].payload

    def _rollout_of(self, thread: str) -> Path | None:
        folders = {self.file.parent if self.file else self._home, self._home / "sessions" / time.strftime("%Y/%m/%d")}
        return next((file for folder in folders if thread for file in folder.glob(f"rollout-*-{thread}.jsonl")), None)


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
