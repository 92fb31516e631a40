import json

import pytest

from talkak.actors.agents.claude.gauges import read_report
from talkak.actors.agents.codex.gauges import read_transcript
from talkak.actors.agents.quota import FIVE_HOURS, Allowance
from talkak.actors.summary_runner.gauges.forecast import forecast
from talkak.ui.text.gauges import describe

HOUR = 3600
START = 1_800_000_000


def at_hour(now, *readings):
    told = [Allowance(FIVE_HOURS, used, START + FIVE_HOURS, START + hour * HOUR) for hour, used in readings]
    return forecast("claude", FIVE_HOURS, told, START + now * HOUR)


def test_the_rate_is_that_of_the_last_hour():
    limit = at_hour(3, (1, 5), (2, 10), (3, 60))
    assert limit.percent_per_hour == pytest.approx(50)
    assert limit.runs_out_at == pytest.approx(START + 3.8 * HOUR)
    assert at_hour(3, (1, 55), (2, 58), (3, 60)).runs_out_at is None


def test_one_reading_gives_the_rate_since_the_window_began_and_a_pause_ends_it():
    assert at_hour(2, (2, 50)).runs_out_at == pytest.approx(START + 4 * HOUR)
    assert at_hour(3.5, (2, 50)).percent_per_hour == 0
    assert at_hour(0.01, (0.01, 3)).percent_per_hour is None


def test_unknown_is_never_zero():
    for limit in (at_hour(1), at_hour(5.5, (4, 80))):
        assert limit.used_percent is None
        words = describe(limit.model_copy(update={"local_tokens": 1_234_567}), START + 5.5 * HOUR)
        assert words.startswith("unknown, 1.23M tokens")
        assert "%" not in words


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff", b'{"session_id": "s", "rate_limits": {"five_hour": 3}}'])
def test_a_status_line_of_another_shape_is_no_reading(content):
    assert read_report(content, 0) is None


def test_a_rollout_gives_the_last_limits_that_it_has(tmp_path):
    def row(window, tokens, limit_id="codex"):
        info = {"model_context_window": 1000, "last_token_usage": {"total_tokens": tokens}}
        payload = {"type": "token_count", "info": info, "rate_limits": {"limit_id": limit_id, "primary": window}}
        return json.dumps({"timestamp": "2027-01-15T08:00:00.000Z", "payload": payload})

    window = {"used_percent": 12.5, "window_minutes": 300, "resets_at": START + 9}
    rows = [row(window, 100), row(window | {"used_percent": 1}, 200, "other"), row(None, 250), row(window, 9)[:70]]
    (tmp_path / "rollout").write_text("\n".join(rows))
    reading = read_transcript(tmp_path / "rollout", "session")
    assert (reading.allowances, reading.context_percent) == ([Allowance(FIVE_HOURS, 12.5, START + 9, START)], 25)
