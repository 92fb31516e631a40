import os

from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.checkpoints.content.change_times import timed_changes
from talkak.actors.checkpoints.content.entries import Difference
from talkak.actors.checkpoints.content.scanner import Scan


@given(st.integers(0, 10**9 - 1))
def test_a_write_in_the_same_tick_as_a_hook_has_the_hooks_very_time(nanoseconds):
    second, stamp = 1_800_000_000, 1_800_000_000 * 10**9 + nanoseconds
    found = os.stat_result([0] * 10, {"st_mtime": 0.0, "st_ctime": second + nanoseconds * 1e-9, "st_ctime_ns": stamp})
    scan = Scan("", [Difference("a", "", "100644 1")], found={"a": found})
    (change,) = timed_changes("/tree", scan, {}, since=0, until=2e9, watched=True)
    assert change.at == stamp / 1e9
