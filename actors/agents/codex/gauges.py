"""Reads the newest limits and context use from the end of a rollout."""

import json
import os
from datetime import datetime
from pathlib import Path
from typing import Any

from talkak.actors.agents.readings import Allowance, GaugeReading

TAIL_BYTES = 2**19


def read_transcript(path: Path) -> GaugeReading | None:
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
            lines = file.read().split(b"\n")
    except OSError:
        return None
    allowances: list[Allowance] = []
    percent = size = None
    for line in (line for line in reversed(lines) if b'"token_count"' in line):
        try:
            row = json.loads(line)
            # A response that came without limits is written with null windows, so look further back.
            allowances = allowances or _allowances(row)
            if percent is None and (info := row["payload"].get("info")):
                size = int(info["model_context_window"])
                percent = min(100.0, 100 * info["last_token_usage"]["total_tokens"] / size)
        except (ValueError, TypeError, KeyError, AttributeError, ZeroDivisionError):
            continue
        if allowances and percent is not None:
            break
    return GaugeReading(allowances, percent, size)


def _allowances(row: dict[str, Any]) -> list[Allowance]:
    limits = row["payload"].get("rate_limits") or {}
    if limits.get("limit_id") not in (None, "codex"):  # the separate allowance of one model
        return []
    at = datetime.fromisoformat(row["timestamp"]).timestamp()
    return [
        Allowance(60 * float(window["window_minutes"]), float(window["used_percent"]), float(window["resets_at"]), at)
        for window in (limits.get("primary"), limits.get("secondary"))
        if window and window.get("window_minutes") and window.get("resets_at")
    ]
