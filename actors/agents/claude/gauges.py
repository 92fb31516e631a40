"""Reads what `status_line` recorded."""

import json

from talkak.actors.agents.quota import FIVE_HOURS, WEEK, Allowance, GaugeReading

REPORT_FOLDER = "status_lines"
_WINDOWS = {"five_hour": FIVE_HOURS, "seven_day": WEEK}


def read_report(content: bytes, at: float) -> GaugeReading | None:
    try:
        told = json.loads(content)
        limits, context = told.get("rate_limits") or {}, told.get("context_window") or {}
        allowances = [
            Allowance(seconds, float(limit["used_percentage"]), float(limit["resets_at"]), at)
            for name, seconds in _WINDOWS.items()
            if (limit := limits.get(name)) and limit.get("used_percentage") is not None
        ]
        used, size = context.get("used_percentage"), context.get("context_window_size")
        # An idle agent redraws its status line with the limits of its last reply, which are no news.
        mark = repr([(told.get("cost") or {}).get("total_api_duration_ms"), limits])
        return GaugeReading(allowances, used and float(used), size and int(size), str(told["session_id"]), mark)
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
