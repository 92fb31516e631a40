import json
import time

from talkak.proto.messages.gauges import LimitList


def test_an_idle_agent_does_not_bring_back_an_old_reading(instance):
    project = instance.up("pty_bridge", "claude_wrapper", "summary_runner").project()
    idle, busy = instance.pane(project, "cat"), instance.pane(project, "cat")
    resets_at = time.time() + 3600

    def status_line(pane, used, replies):
        limits = {"five_hour": {"used_percentage": used, "resets_at": resets_at}}
        told = {"session_id": pane, "rate_limits": limits, "cost": {"total_api_duration_ms": replies}}
        (instance.home.runtime / "draft").write_text(json.dumps(told))
        (instance.home.runtime / "draft").replace(instance.home.runtime / f"status_lines/{pane}.reading")
        return instance.call(LimitList(local_tokens=False)).limits[0]

    instance.call(LimitList(local_tokens=False))
    assert status_line(idle, 10, replies=1).used_percent == 10
    newest = status_line(busy, 60, replies=1)
    instance.kill("summary_runner")
    again = status_line(idle, 10, replies=1)
    assert (again.used_percent, again.seen_at) == (60, newest.seen_at)
    assert status_line(idle, 61, replies=2).used_percent == 61
    assert not list((instance.home.runtime / "status_lines").iterdir())
