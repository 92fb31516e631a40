import asyncio
import time

import pytest

from talkak.actors.runtime.process_exits import lives
from talkak.actors.tasks.checks import process
from talkak.actors.tasks.checks.output import KEPT_CHARACTERS, LEFT_OUT, Output, masked_tail
from talkak.proto.messages.launch import Launch

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def run(folder, command, *, setup="", seconds=60, cancel_on=None):
    live = []

    async def work():
        cancel = asyncio.Event()

        def heard(text):
            live.append(text)
            if cancel_on and cancel_on in text:
                cancel.set()

        output = Output("mark", heard)
        argv = process.command_line("mark", folder, setup, command, {"PORT": "7"})
        launch = Launch(argv=argv, env={"HOME": str(folder)})
        return await process.run(launch, folder, output, seconds, cancel), output

    return (*asyncio.run(work()), "".join(live))


def test_the_set_up_runs_first_and_only_the_check_is_judged(tmp_path):
    ending, output, live = run(tmp_path, "cat made; printf $PORT", setup="echo one > made; printf ready")
    assert (ending, output.stage, output.raw, live) == (0, "check", "one\n7\n", "readyone\n7\n")
    ending, output, _ = run(tmp_path, "echo never", setup="echo broken; exit 3")
    assert (ending, output.stage, output.raw) == (3, "setup", "broken\n")


@pytest.mark.parametrize(("command", "code"), [("false | tail", 1), ("false; true", 1), ("kill -9 $$", 137)])
def test_no_failure_is_lost(tmp_path, command, code):
    assert run(tmp_path, command)[0] == code


@pytest.mark.parametrize(
    ("rest", "ending"), [("setsid sleep 99 & echo $! >> pids; echo up; wait", "cancelled"), ("", 0)]
)
def test_nothing_is_left_running(tmp_path, rest, ending):
    command = f"sleep 99 & echo $! > pids; timeout 99 sleep 99 & echo $! >> pids; {rest}"
    assert run(tmp_path, command, cancel_on="up")[0] == ending
    assert not [pid for pid in (tmp_path / "pids").read_text().split() if lives(int(pid), time.time())]


def test_the_time_limit_ends_a_check(tmp_path):
    assert run(tmp_path, "sleep 99", seconds=0.3)[0] == "timed_out"


def test_output_is_capped_and_masked_even_if_a_secret_comes_in_two_writes(tmp_path):
    _, output, live = run(tmp_path, f"seq 300000; printf {TOKEN[:20]}; sleep 0.2; echo {TOKEN[20:]}")
    kept = masked_tail(output.raw)
    assert kept.startswith(LEFT_OUT)
    assert len(kept) <= KEPT_CHARACTERS + len(LEFT_OUT)
    assert "300000\n" in live
    assert TOKEN[20:] not in kept + live
