"""The Stop hook's side of the honesty gate: whatever the gate does, a reply is held up once at most."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from talkak.actors.agents.codex import hooks
from talkak.actors.gatekeeper.hooks import turn_hooks
from talkak.actors.gatekeeper.hooks.call import HookInvocation
from talkak.actors.gatekeeper.receipts.turn_end import StopAnswer
from talkak.proto.errors import StorageFailed


def check(gate, **payload):
    call = HookInvocation("i1", time.time(), "codex", hooks.decode("Stop", payload), "p1", "shop", {})
    reply = asyncio.run(turn_hooks.check_reply(SimpleNamespace(name="gatekeeper"), gate, call, "shop"))
    return hooks.encode(call.event, reply) or {}


async def bounces(stop):
    return StopAnswer(send_back=f"Not so: {stop.reply}")


async def fails(stop):
    raise StorageFailed("the disk is full.")


async def hangs(stop):
    await asyncio.Event().wait()


def test_a_reply_is_sent_back_once():
    assert check(bounces, last_assistant_message="Tests pass") == {"decision": "block", "reason": "Not so: Tests pass"}
    assert check(bounces, last_assistant_message="Tests pass", stop_hook_active=True) == {}


@pytest.mark.parametrize(("gate", "cause"), [(fails, "the disk is full"), (hangs, "the check took more than 2 s")])
def test_a_broken_gate_lets_the_reply_through_and_says_so(monkeypatch, gate, cause):
    monkeypatch.setattr(turn_hooks, "STOP_SECONDS", 0.01 if gate is hangs else 60)
    assert check(gate) == {"systemMessage": f"Talkak let this reply through unchecked: {cause}."}


def test_a_check_that_ends_after_the_reply_went_through_knows_that_it_sends_nobody_back(monkeypatch):
    monkeypatch.setattr(turn_hooks, "STOP_SECONDS", 0.01)
    stops = []

    async def notes_and_hangs(stop):
        stops.append(stop)
        await hangs(stop)

    assert "unchecked" in check(notes_and_hangs)["systemMessage"]
    assert not stops[0].is_awaited()
