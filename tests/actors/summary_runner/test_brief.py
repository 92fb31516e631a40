from talkak.actors.summary_runner.brief.gather import compose, left_at, note_presence
from talkak.actors.summary_runner.store import SummaryStore
from talkak.proto.messages.cards import Card
from talkak.proto.messages.receipts import Receipt
from talkak.proto.messages.status import PaneStatus


def pane(name, state, since, **fields):
    return PaneStatus(pane=name, project="j", state=state, since=since, session=name, **fields)


def receipt(name, at, verdict, kind="tests", **fields):
    where = {"project": "j", "pane": name, "agent": "claude", "session": name, "tree": "/"}
    said = {"claim": f"{name} {kind}", "verdict": verdict, "first_verdict": verdict, "reason": ""}
    return Receipt(id=f"{name}{at}{kind}", at=at, kind=kind, **where, **said, **fields)


def card_near(name, at):
    kind = "question" if name == "asks" else "recap"
    where = {"project": "j", "pane": name, "agent": "claude", "session": name}
    return Card(id=name, kind=kind, headline=f"{name} card", at=150, source="agent", **where)


def test_each_agent_is_listed_under_what_became_of_its_work():
    panes = [
        pane("held", "blocked", 120, attention="blocked", detail="git push -f"),
        pane("asks", "done", 50, attention="question"),
        pane("out", "limited", 130, attention="limited"),
        pane("quiet", "done", 140),
        pane("old", "done", 60),
        pane("fixed", "done", 150),
        pane("busy", "tool", 160),
    ]
    receipts = [
        receipt("fixed", 150, "verified"),
        receipt("mixed", 145, "verified", "lint"),
        receipt("mixed", 145, "unsupported"),
        receipt("fixed", 140, "contradicted", current=False, bounced=True),
        receipt("broken", 135, "contradicted"),
        receipt("withdrawn", 130, "unsupported", current=False, bounced=True),
    ]
    lists = compose(100, panes, receipts, [], card_near)
    assert {name: [item.text for item in items] for name, items in lists.items()} == {
        "waiting": ["asks card", "git push -f"],
        "failed": ["Claimed “broken tests”", "Stopped at a usage limit"],
        "unproven": ["Claimed “mixed tests”"],
        "verified": ["fixed card"],
        "finished": ["quiet card"],
        "commits": [],
    }
    assert lists["verified"][0].receipt == "fixed150tests"


def test_a_verified_claim_that_went_stale_is_unproven_and_says_both():
    stale = receipt("fixed", 150, "verified").model_copy(update={"verdict": "stale", "reason": "z.py changed."})
    (item,) = compose(100, [], [stale], [], card_near)["unproven"]
    assert item.detail == "It held when claimed. z.py changed."
    assert not compose(100, [], [stale.model_copy(update={"tree": "/no/such/task"})], [], card_near).get("unproven")


def test_the_brief_starts_when_the_user_left_and_stays_there_while_they_read(tmp_path):
    store = SummaryStore(tmp_path / "summaries.sqlite")
    assert left_at(store, 100_000) == 0
    note_presence(store, 100_000, caught_up=False)
    assert left_at(store, 130_000) == 100_000
    for now in (130_000, 130_060, 130_500):
        note_presence(store, now, caught_up=False)
    assert left_at(store, 130_600) == 100_000
    note_presence(store, 130_700, caught_up=True)
    assert left_at(store, 130_800) == 130_700
