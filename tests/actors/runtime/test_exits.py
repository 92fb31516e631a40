import asyncio
import os
import subprocess
import time
from types import SimpleNamespace

import pytest

from talkak.actors.runtime.actor import AsyncioLoop
from talkak.actors.runtime.process_exits import ExitWatch
from tests.support.waiting import PATIENCE


@pytest.mark.parametrize("lacking", [[], ["pidfd_open"]])
def test_an_exit_is_told_without_polling_whatever_python_was_built_with(monkeypatch, lacking):
    for name in lacking:
        monkeypatch.delattr(os, name, raising=False)

    async def watch():
        ended, without_timers = asyncio.Event(), SimpleNamespace(loop=AsyncioLoop())
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
            ExitWatch(without_timers, process.pid, time.time(), ended.set)
            await asyncio.sleep(0)
            assert not ended.is_set()
        return await asyncio.wait_for(ended.wait(), PATIENCE)

    assert asyncio.run(watch())
