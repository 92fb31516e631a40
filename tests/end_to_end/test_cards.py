"""Cards, gauges and summaries, with the real agents."""

import json
import time

import pytest

from talkak.proto.messages.cards import CardList
from talkak.proto.messages.gauges import LimitList
from tests.support.agents import FLAGS, Run, Say, Write, start_agent
from tests.support.cards import block, log_in_to_claude
from tests.support.claude_model import Turn, rate_limit_headers
from tests.support.waiting import eventually

ACTORS = ("pty_bridge", "claude_wrapper", "hook_tailer", "transcript_scanner", "summary_runner")
TOKEN = "ghp_" + "x7Kq2mZp9Lw4Rt8Vn3Bc6Yd1Fg5Hj0SaQeUi"


@pytest.fixture
def subscribed(instance):
    log_in_to_claude(instance)
    del instance.env["ANTHROPIC_API_KEY"]
    return instance.up(*ACTORS)


def limits_told(name):
    if name == "claude":
        return {"headers": rate_limit_headers(0.42, 0.07), "usage": {"input_tokens": 50_000}}
    limits = {}
    for window, used, minutes, hours in (("primary", 42, 300, 3), ("secondary", 7, 10080, 96)):
        told = {"used-percent": used, "window-minutes": minutes, "reset-at": int(time.time()) + hours * 3600}
        limits |= {f"{window}-{key}": value for key, value in told.items()}
    return {"limits": limits, "usage": {"input": 50_000}}


def limits(instance, name):
    return [limit for limit in instance.call(LimitList()).limits if limit.agent == name]


def cards(agent, count):
    eventually(lambda: len(agent.instance.call(CardList(pane=agent.pane)).cards) == count)
    return agent.instance.json("cards", "--pane", agent.pane)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_agents_turns_become_cards_gauges_and_terms_and_can_be_forgotten(subscribed, name):
    talkak = subscribed
    agent = start_agent(talkak, name)
    english = {"original": "what is mean?", "natural": "What does it mean?", "why": "A question needs does."}
    concept = block("concept", f"Key {TOKEN}", term="Idempotency", body="Once is as good as twice.", english=english)
    agent.turn("what is mean?", Say(f"It means this.\n\n{concept}"))
    (card,) = cards(agent, 1)
    assert (card["kind"], card["source"], card["session"]) == ("concept", "agent", agent.session)
    assert TOKEN not in card["headline"]
    assert [term["kind"] for term in talkak.json("terms", "twice")] == ["term"]
    assert [term["text"] for term in talkak.json("terms", "is mean")] == ["What does it mean?"]
    talkak.wait_for_text(agent.pane, "It means this.")
    assert name == "codex" or "dk-summary" not in agent.screen()

    eventually(lambda: all(limit.local_tokens for limit in limits(talkak, name)))
    assert [limit.used_percent for limit in limits(talkak, name)] == [None, None]
    assert f"{name} weekly unknown, " in " ".join(talkak.run("gauges").stdout.split())

    talkak.kill("summary_runner")
    broken = Say('I added the cart.\n<dk-summary>{"kind": "recap",}</dk-summary>', extra=limits_told(name))
    aside = block("plan", "Cart first", steps=["Write it"])
    call = Run("exit 3").claude(agent.folder)["content"]
    with_plan = {"content": [{"type": "text", "text": aside}, *call]} if name == "claude" else {"text": aside}
    agent.turn("Add a cart", Write("cart.py", "x = 1"), Run("exit 3", extra=with_plan), broken)
    card, plan, _ = cards(agent, 3)
    assert plan["steps"] == [{"text": "Write it", "state": "todo"}]
    assert (card["source"], card["headline"], card["changed"]) == ("derived", "I added the cart.", ["cart.py"])
    assert "not valid JSON" in card["problem"]
    assert "(exit 3)" in card["body"]

    eventually(lambda: [limit.used_percent for limit in limits(talkak, name)] == [42, 7])
    hours, week = limits(talkak, name)
    assert (hours.window, week.window) == ("5h", "weekly")
    assert hours.seen_at < hours.runs_out_at < hours.resets_at  # 42% in two hours
    assert week.runs_out_at is None
    assert {42, 7} <= {limit["used_percent"] for limit in talkak.json("usage")["limits"]}
    (context,) = talkak.json("gauges")["contexts"]
    assert (context["pane"], context["session"]) == (agent.pane, agent.session)
    assert 1 < context["used_percent"] < 50
    (tree,) = talkak.json("gauges", "--system")["panes"]
    assert tree["processes"] >= 2
    assert tree["memory"] > 50e6

    answer = json.dumps({"kind": "recap", "headline": "A cart, unchecked", "next": "Fix the command"})
    talkak.claude_model.turns.append(Turn([{"type": "text", "text": answer}], when="<log>"))
    assert "<log>" not in json.dumps(talkak.claude_model.requests)
    talkak.run("sync")
    assert talkak.json("summarize", agent.pane)["headline"] == "A cart, unchecked"
    sent = json.dumps(talkak.claude_model.requests[-1])
    assert all(words in sent for words in ("what is mean?", "edited cart.py", "1 failed", "I added the cart."))
    assert [card["source"] for card in cards(agent, 4)] == ["summary", "derived", "agent", "agent"]

    talkak.run("forget", agent.session)
    talkak.run("sync")
    assert talkak.json("cards") == talkak.json("terms") == []
    assert not any(b"cart" in file.read_bytes() for file in talkak.home.store("summary_runner").iterdir())
    agent.turn("More", Say(block("note", "Still forgotten")))
    talkak.run("sync")
    assert talkak.json("cards") == []


def test_the_users_status_line_and_directive_reach_claude(subscribed):
    def line(word):
        return json.dumps({"statusLine": {"type": "command", "command": f"grep -q session_id && echo {word} line"}})

    project = subscribed.project(git=True)
    (subscribed.claude_dir / "settings.json").write_text(line("user"))
    subscribed.env["EDITOR"] = "sed -i.old s/Honesty/Candour/"
    assert "## Candour" in subscribed.run("directive", "--project", project.name, "--edit").stdout
    assert "## Honesty" in subscribed.run("directive").stdout
    agent = start_agent(subscribed, "claude", project)
    subscribed.wait_for_text(agent.pane, "user line")
    (subscribed.claude_dir / "settings.json").write_text(line("changed"))
    agent.turn("Hello", Say("Hello."))
    subscribed.wait_for_text(agent.pane, "changed line")
    assert "## Candour" in json.dumps([request["system"] for request in agent.model.requests])

    agent.quit()
    (agent.folder / "mine.json").write_text(line("flag"))
    agent.launch(*FLAGS["claude"], "--settings", "mine.json")
    agent.turn("Hello", Say("Hello.", extra=limits_told("claude")))
    subscribed.wait_for_text(agent.pane, "flag line")
    eventually(lambda: limits(subscribed, "claude")[0].used_percent == 42)


def test_unknown_ids_are_errors(talkak):
    assert "no pane 'nope'" in talkak.fails("cards", "--pane", "nope")
    assert "no pane or session 'nope'" in talkak.fails("summarize", "nope")
    assert "No agent has worked" in talkak.fails("summarize", talkak.pane(talkak.project(), "cat"))
    assert "no pane 'nope'" in talkak.fails("phrase", "plz", "--pane", "nope")
    assert "no project 'nope'" in talkak.fails("pulse", "--project", "nope")
    assert "no project 'nope'" in talkak.fails("brief", "--project", "nope")
    assert not talkak.claude_model.requests
