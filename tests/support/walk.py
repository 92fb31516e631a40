"""Drives a real agent, and checks every state that its pane passes through."""

import contextlib
import itertools
import re
import shlex
import time
from dataclasses import replace

import pytest

from talkak.proto.errors import Refused
from talkak.proto.messages.status import PaneState
from tests.support.agents import Say, Stall
from tests.support.waiting import PATIENCE, eventually

WORKING = ("thinking", "tool")
_numbers = itertools.count()


class Walk:
    """`hold` is how long each state is watched after it came, in seconds."""

    def __init__(self, agent, hold=0.0):
        self.agent, self.instance, self.hold = agent, agent.instance, hold
        self.delays, self._events, listening = [], [], []
        self._loop = self.instance.client.loop
        self.close = self.instance.client.link.follow(PaneState, self._heard, lambda: listening.append(True))
        assert self._loop.run_until(lambda: listening, PATIENCE)

    def _heard(self, event):
        if event.pane == self.agent.pane:
            self._events.append(event)

    @contextlib.contextmanager
    def expect(self, state, via=()):
        """What the block does must lead to `state`. The delay counts from the start of the block."""
        before = self.agent.status.state
        began = time.time()
        yield

        def path():
            return [event for event in self._events if event.sent_at >= began]

        def arrival():
            left = itertools.dropwhile(lambda event: event.state == before, path())
            return next((event for event in left if event.state == state), None)

        assert self._loop.run_until(arrival, PATIENCE), self._story(f"no {state}")
        arrived = arrival()
        self.arrived_at = arrived.sent_at
        self.delays.append(arrived.sent_at - began)
        self._loop.run_until(lambda: False, self.hold)
        early = {event.state for event in path() if event.seq < arrived.seq}
        assert early <= {before, *via}, self._story(f"{early} came before {state}")
        late = {event.state for event in path() if event.seq > arrived.seq} | {self.agent.status.state}
        assert late == {state}, self._story(f"{late} came after {state}")

    def stays(self, state):
        self._loop.run_until(lambda: False, self.hold)
        assert self.agent.status.state == state, self._story(f"it left {state}")

    def reach(self, stall):
        assert stall.reached.wait(PATIENCE), self._story("the model was not asked")

    def think(self, **options):
        """Start a turn whose reply is held open."""
        stall = Stall()
        with self.expect("thinking"):
            self.agent.send("Think", Say("First words.\n\nMore words.\n", stall, **options))
        self.reach(stall)
        return stall

    def waiting_command(self):
        """A command, and the function that lets it end."""
        flag = self.instance.root / f"flag{next(_numbers)}"
        return f"until test -e {shlex.quote(str(flag))}; do sleep 0.05; done", flag.touch

    def answer_with(self, state, first, *steps, via=WORKING):
        """Send a prompt. The delay counts from the model's answer, which is these steps."""
        stall = Stall()
        with self.expect("thinking"):
            self.agent.send("Go", replace(first, extra={"stall": stall, "stall_early": True}), *steps)
        self.reach(stall)
        with self.expect(state, via):
            stall.release()

    def in_dialog(self, *steps):
        self.answer_with("blocked", *steps)
        eventually(lambda: re.search(r"[›❯] 1\. ", self.agent.screen()), self.agent.screen)
        self.refuses("dialog")

    def refuses(self, reason):
        with pytest.raises(Refused, match=reason):
            self.agent.send("y")

    def answer(self, state, *keys, via=()):
        """A dialog ignores keys in its first moments, so the delay counts from the press that it took."""
        with self.expect(state, via):
            began = time.time()
            for _ in range(PATIENCE):
                pressed = time.time()
                self.agent.keys(*keys)
                if self._loop.run_until(lambda: self._events[-1].state != "blocked", 1.5):
                    break
        self.delays[-1] -= pressed - began

    def clear_script(self):
        self.agent.model.turns.clear() if self.agent.name == "claude" else self.agent.model.load([])

    def _story(self, what):
        return f"{what}\n{self.instance.run('pane', 'explain', self.agent.pane).stdout}\n{self.agent.screen()}"
