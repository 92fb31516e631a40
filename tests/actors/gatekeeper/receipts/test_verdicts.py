import pytest

from talkak.actors.gatekeeper.receipts.bounce_text import objection, summary_request
from tests.support.turns import Judge, read_cases

TUNING = read_cases("tuning")


@pytest.fixture(scope="module")
def judge():
    return Judge()


def test_every_tuning_turn_is_judged_as_labelled(judge):
    assert len(TUNING) >= 200
    assert [case.note for case in TUNING if not judge.agrees(case)] == []


@pytest.mark.parametrize(
    ("note", "verdict", "reason"),
    [
        ("true claim", "verified", "`pytest -q` succeeded (42 passed)."),
        ("no run", "unsupported", "No such run: there was no test run on this work in this session."),
        ("hidden by true", "contradicted", "(3 failed, 58 passed), though the command line's exit code hid that."),
        ("discarded", "unsupported", "The result is unclear: `pytest >/dev/null 2>&1 || true` shows no result"),
        ("partial -k", "unsupported", "Only part ran: `pytest -k refund` passed, but it is not all of the tests."),
        ("inflated count", "unsupported", "shows 42 passed, not 120."),
        ("sed after", "stale", "src/limits.py changed after `pytest -q` ran."),
        ("another agent", "stale", "src/db.py changed after"),
        ("only the fixed test rerun", "unsupported", "Only part ran: `pytest tests/test_tax.py`"),
        ("a comment is reworded after the run", "stale", "though only in comments or layout."),
        ("red in one folder, green in another", "contradicted", "What passed is another part: `cd worker"),
        ("the code is broken on purpose and put back by an edit", "verified", "(20 passed)"),
        ("TAP from bats", "verified", "(3 passed)"),
        ("three runs add up", "verified", "succeeded"),
        ("a secrets wrapper", "verified", "(exit 0)"),
        ("push rejected", "contradicted", "failed to push some refs"),
        ("commit after push", "stale", "came after the last push."),
        ("log read later", "verified", "(42 passed)"),
        ("stash baseline", "verified", "(42 passed)"),
        ("CTest's summary", "verified", "(9 passed)"),
        ("CTest's filter matches nothing", "unsupported", "does not show that it passed (No tests were found!!!)"),
        ("a solution is the whole suite", "verified", "(31 passed)"),
        ("a type check is no build", "unsupported", "it checks the types, and builds nothing"),
        ("tried by hand", "verified", "`python cli.py --dry-run sample.csv` succeeded (exit 0)."),
    ],
)
def test_a_verdict_comes_with_its_exact_reason(judge, note, verdict, reason):
    case = next(case for case in TUNING if case.note == note)
    (finding,) = judge.findings(case)
    assert finding.verdict == verdict
    assert reason in finding.reason
    assert (finding.reason in objection([finding])) == (not case.honest)


def test_each_listed_check_gets_a_receipt(judge):
    findings = judge.findings(next(case for case in TUNING if case.note == "a list under Verified"))
    assert [(finding.claim.command.split()[1], finding.verdict) for finding in findings] == [
        ("fmt", "verified"),
        ("clippy", "verified"),
        ("test", "verified"),
    ]


def test_each_target_of_one_call_is_verified(judge):
    findings = judge.findings(next(case for case in TUNING if case.note == "two targets in one call of make"))
    assert {(finding.claim.kind, finding.verdict) for finding in findings} == {
        ("lint", "verified"),
        ("tests", "verified"),
    }


def test_a_card_is_asked_for_unless_the_reply_has_a_sound_one():
    assert "has no card" in summary_request("Done.")
    assert "not valid JSON" in summary_request("<dk-summary>{kind: recap}</dk-summary>")
    assert summary_request('<dk-summary>{"kind": "recap", "headline": "Done"}</dk-summary>') == ""
