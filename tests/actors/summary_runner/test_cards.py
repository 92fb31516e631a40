import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.summary_runner.cards.fallback import derive
from talkak.actors.summary_runner.cards.parse import Malformed, card_content
from talkak.actors.summary_runner.jobs.digest import BUDGET_CHARACTERS, Digest
from talkak.proto.bus import wire
from talkak.proto.messages.activity import Activity
from talkak.proto.messages.cards import CardContent
from talkak.proto.messages.record import Entry

WHERE = {"at": 1, "project": "j", "pane": "p", "agent": "claude", "session": "s", "cwd": "/shop"}
TOKEN = "ghp_" + "x7Kq2mZp9Lw4Rt8Vn3Bc6Yd1Fg5Hj0SaQeUi"
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "state", "x"]), inner),
    max_leaves=6,
)


def did(kind, **fields):
    return Activity(kind=kind, **WHERE, **fields)


def test_small_slips_in_a_block_are_forgiven():
    steps = ["Plan", {"text": "Build", "status": "in_progress"}, {"text": "Read", "state": "Done"}, None]
    card = card_content({"kind": "Plan", "headline": " Two\nlines ", "steps": steps, "changed": "a.py", "next": None})
    assert (card.kind, card.headline, card.changed, card.next) == ("plan", "Two lines", ["a.py"], "")
    assert [(step.text, step.state) for step in card.steps] == [("Plan", "todo"), ("Build", "now"), ("Read", "done")]


@pytest.mark.parametrize(
    ("fields", "cause"), [({"kind": "poem", "headline": "x"}, "kind"), ({"kind": "note"}, "headline")]
)
def test_a_block_without_its_two_keys_is_malformed(fields, cause):
    with pytest.raises(Malformed, match=cause):
        card_content(fields)


def test_a_secret_is_masked_even_where_the_text_is_cut():
    assert TOKEN[:12] not in card_content({"kind": "note", "headline": f"{'word ' * 28}{TOKEN}"}).headline


@given(st.dictionaries(st.sampled_from(["body", "changed", "next", "steps", "options", "term"]), JSON))
def test_any_json_beside_the_two_keys_makes_a_card_that_can_be_sent(fields):
    card = card_content({"kind": "recap", "headline": "h"} | fields)
    assert wire.decode(CardContent, wire.encode(card)) == card


def test_a_derived_recap_says_what_was_done():
    work = [did("edit", paths=["/shop/a.py", "/etc/b"]), did("command", text="pytest", exit_code=1)]
    reply = "## Summary\nDone. The **login** keeps [its redirect](http://x). More.\n```\ncode?\n```\nShall I push?"
    card = derive(did("reply", text=reply), work + work[:1])
    assert (card.kind, card.headline) == ("recap", "The login keeps its redirect.")
    assert (card.changed, card.next) == (["a.py", "/etc/b"], "Shall I push?")
    assert card.body == "Ran 1 command, 1 failed. Last: pytest (exit 1)"
    for reply, headline in (
        ("Done. Summary of changes:\n- Rounds once.", "Rounds once."),
        ("All done!", "Changed a.py, /etc/b"),
    ):
        assert derive(did("reply", text=reply), work).headline == headline


def test_a_reply_that_only_asks_is_a_question():
    card = derive(did("reply", text="I looked. Which store do you want?\n1. `SQLite`\n2. Postgres"), [])
    assert (card.kind, card.headline, card.options) == ("question", "Which store do you want?", ["SQLite", "Postgres"])


@given(st.text(alphabet="a .?#-*`\n[](<dk-summary>{", max_size=40))
def test_every_reply_gets_a_headline(text):
    assert derive(did("reply", text=text), []).headline


@pytest.mark.parametrize("turns", [1, 40, 3001])
def test_a_digest_is_bounded_and_spans_the_session(turns):
    digest = Digest("/shop")
    for turn in range(1, turns + 1):
        for kind, text in (("prompt", f"ask{turn}. "), ("command", "make "), ("reply", f"said{turn}. ")):
            digest.add(Entry(id=0, cursor=0, kind=kind, text=text * 400, outcome="failed", **WHERE))
    text = digest.text()
    assert len(text) <= BUDGET_CHARACTERS
    assert "ask1. " in text
    assert f"said{turns}. " in text
    spans = [line[6:-1].split("-") for line in text.splitlines() if line.startswith("[Turn")]
    assert [n for span in spans for n in range(int(span[0]), int(span[-1]) + 1)] == list(range(1, turns + 1))
    assert sum(int(line.split()[1]) for line in text.splitlines() if line.startswith("Work")) == turns
