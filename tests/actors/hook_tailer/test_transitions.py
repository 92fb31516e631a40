from copy import deepcopy
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from talkak.actors.agents.signals import Kind, Signal, Start
from talkak.actors.hook_tailer.state import transitions
from talkak.actors.hook_tailer.state.model import PaneModel
from talkak.actors.hook_tailer.state.transitions import HISTORY_LENGTH, step

START = Start("claude", 7, flags=("--model", "opus"), cwd="/work")
HOOKS = get_args(Kind)[: get_args(Kind).index("busy")]


def signal(kind, at, **fields):
    return Signal(kind, at, kind, **{"hooked": kind in HOOKS, "session": "s", "start": START} | fields)


def play(*script):
    """The model after each signal. A word is a signal's kind, and a pair adds its fields."""
    model, seen = PaneModel("project", 0), []
    for at, entry in enumerate(["launched", "session", *script], 1):
        kind, fields = (entry, {}) if isinstance(entry, str) else entry
        seen.append(model := step(model, signal(kind, **{"at": at} | fields)))
    return seen[2:]


@pytest.mark.parametrize(
    ("script", "states"),
    [
        # With hooks alone.
        ("prompt tool_started tool_ended stop", "thinking tool thinking done"),
        ("prompt tool_started asked tool_ended", "thinking tool blocked thinking"),
        ("prompt tool_started asked interrupted", "thinking tool blocked idle"),
        ("prompt tool_started tools_ended limited prompt failed", "thinking tool thinking limited thinking failed"),
        ("prompt question stop prompt stop", "thinking thinking blocked thinking done"),
        # A Stop that another hook bounces is no end.
        ("busy stop tool_started tool_ended stop idle", "thinking thinking tool thinking thinking done"),
        # An interrupt that fires no hook, and an error whose hook is late.
        ("busy tool_started dialog idle ready settled", "thinking tool blocked blocked blocked idle"),
        ("busy idle failed settled", "thinking thinking failed failed"),
        # A request that another hook allows opens no dialog.
        ("ready busy tool_started asked", "idle thinking tool tool"),
        ("busy stop idle dialog ready", "thinking thinking done blocked done"),
        ("prompt suspended continued gone", "thinking shell thinking shell"),
    ],
)
def test_states(script, states):
    assert [model.state for model in play(*script.split())] == states.split()


ROWS = [
    [cell.strip() for cell in line.split("|")[1:5]] for line in transitions.__doc__.splitlines() if line[:2] == "| "
]
WAYS = {"shell": "gone", "idle": "session", "thinking": "prompt", "tool": "prompt tool_started"}
WAYS["blocked"] = "prompt tool_started asked dialog"


@pytest.mark.parametrize(("agent", "before", "signals", "after"), ROWS[1:])
def test_each_row_of_the_table(agent, before, signals, after):
    for start in {"hooks": [""], "reports": ["ready idle"], "any": ["", "ready idle"]}[agent]:
        way = f"{start} {WAYS[before]}".split()
        seen = play(*way, *((kind, {"text": "why"}) for kind in signals.split()))
        assert (seen[len(way) - 1].state, seen[-1].state) == (before, after)


def test_what_an_agents_file_said_before_the_last_hook_is_ignored():
    assert play("prompt", ("idle", {"at": 0.5}), "settled")[-1].state == "thinking"
    assert play("prompt", "stop", ("busy", {"at": 3.5}))[-1].state == "done"


def test_a_queued_prompt_bridges_the_moment_of_idleness():
    queued = ["busy", "stop", ("idle", {"queued": True})]
    assert {model.state for model in play(*queued, "busy", "settled")} == {"thinking"}
    assert play(*queued, "settled")[-1].state == "done"


def test_a_subagents_result_bridges_it_too():
    script = ["busy", ("stop", {"subagents": ("a",)}), ("subagent_ended", {"subagent": "a"}), "idle", "busy", "stop"]
    assert [model.state for model in play(*script, "idle")] == [*["thinking"] * 6, "done"]


def test_subagents_keep_the_pane_at_work_and_hidden_helpers_do_not():
    own, hidden = {"subagent": "a"}, {"subagent": "hidden"}
    script = ["prompt", ("subagent_started", own), "stop", ("tool_started", own), ("subagent_ended", own)]
    states = [model.state for model in play(*script, ("tool_started", hidden))]
    assert states == ["thinking", "thinking", "thinking", "tool", "done", "done"]


def test_a_held_command_blocks_until_it_is_released():
    seen = play("prompt", "tool_started", ("held", {"text": "git push -f"}), "held")
    assert [(model.state, model.detail) for model in seen[2:]] == [("blocked", "git push -f"), ("tool", "a tool")]


def test_a_turn_is_announced_once_and_a_menu_or_an_interrupt_never():
    done = play("busy", "stop", "idle", "seen", "dialog", "ready")
    assert [(model.announcements, model.unseen) for model in done[2:]] == [(1, True), *[(1, False)] * 3]
    assert play("prompt", "interrupted")[-1].announcements == 0


def test_a_pane_without_its_agent_is_unseen_only_if_that_died_at_work():
    assert play("prompt", "gone")[-1].unseen
    assert not play("prompt", "stop", "gone")[-1].unseen
    assert not play("prompt", "gone", "launched")[-1].unseen


@pytest.mark.parametrize(
    ("script", "lost"),
    [
        (["prompt"], True),
        (["prompt", ("session_ended", {"by_user": False})], True),
        (["prompt", ("session_ended", {"session": "an earlier one"})], True),
        (["prompt", "session_ended"], False),
        ([], False),
        (["prompt", ("session", {"session": "cleared"})], False),
    ],
)
def test_only_a_conversation_that_was_lost_is_offered(script, lost):
    assert play(*script, "gone")[-1].lost is lost


def test_a_conversation_resumes_where_it_began_and_not_where_its_commands_went():
    model = play(("session", {"cwd": "/tree"}), ("session", {"session": "cleared", "cwd": "/tree/sub"}), "prompt")[-1]
    assert (model.last.session, model.last.cwd) == ("cleared", "/tree")


signals = st.builds(
    signal,
    kind=st.sampled_from(get_args(Kind)),
    at=st.integers(0, 50),
    subagent=st.sampled_from([None, None, "a"]),
    tool_id=st.sampled_from("12"),
    text=st.sampled_from(["", "x" * 5000]),
    queued=st.booleans(),
)


@settings(max_examples=150)
@given(st.lists(signals, max_size=40))
def test_after_any_past_the_agents_own_word_and_its_death_decide(past):
    model = play("ready")[-1]
    for one in past:
        before = deepcopy(model)
        after = step(model, one)
        assert model == before
        model = after
    assert len(model.history) <= HISTORY_LENGTH
    assert TypeAdapter(PaneModel).validate_json(TypeAdapter(PaneModel).dump_json(model)) == model
    for kind in ("terminal", "held", "continued"):
        model = step(model, signal(kind, 60))
    if model.run:
        assert step(model, signal("dialog", 61, text="?")).state == "blocked"
        assert step(step(model, signal("busy", 61)), signal("ready", 61)).state in ("thinking", "tool", "blocked")
        resting = model
        for kind in ("idle", "ready", "settled"):
            resting = step(resting, signal(kind, 61, subagents=()))
        assert resting.state not in ("thinking", "tool", "shell")
    assert step(model, signal("gone", 61)).state == "shell"


@pytest.mark.parametrize(("later", "state"), [([], "done"), ([("busy", {"at": 15})], "thinking")])
def test_hooks_read_after_the_agent_has_reported_the_end_of_their_turn(later, state):
    reported = [("busy", {"at": 10}), ("idle", {"at": 13}), ("settled", {"at": 14}), *later]
    assert play(*reported, ("prompt", {"at": 11}), ("stop", {"at": 12}))[-1].state == state
