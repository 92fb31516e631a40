"""Reads the newest limits and context use from the end of a rollout."""

from pathlib import Path

from talkak.actors.agents.codex.rollout import Event, recent_events
from talkak.actors.agents.quota import Allowance, GaugeReading


def read_transcript(path: Path, session: str) -> GaugeReading | None:
    if not path.is_file():
        return None
    allowances: list[Allowance] = []
    percent = size = None
    for event in recent_events(path, "token_count"):
        try:
            # A response that came without limits is written with null windows, so look further back.
            allowances = allowances or _allowances(event)
            if percent is None and (info := event.payload.get("info")):
                size = int(info["model_context_window"])
                percent = min(100.0, 100 * info["last_token_usage"]["total_tokens"] / size)
        except (ValueError, TypeError, KeyError, AttributeError, ZeroDivisionError):
            continue
        if allowances and percent is not None:
            break
    return GaugeReading(allowances, percent, size, session)


def _allowances(event: Event) -> list[Allowance]:
    limits = event.payload.get("rate_limits") or {}
    if not event.at or limits.get("limit_id") not in (None, "codex"):  # other ids are the allowances of single models
        return []
    at = event.at
    return [
        Allowance(60 * float(window["window_minutes"]), float(window["used_percent"]), float(window["resets_at"]), at)
        for window in (limits.get("primary"), limits.get("secondary"))
        if window and window.get("window_minutes") and window.get("resets_at")
    ]
