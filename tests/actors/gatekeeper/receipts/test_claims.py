import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.gatekeeper.receipts.claims.find import MAX_CLAIMS, find_claims


def kinds(reply):
    return sorted({claim.kind for claim in find_claims(reply)})


def test_a_claim_is_told_from_talk_about_checks():
    lines = Path(__file__).with_name("sentences.txt").read_text().splitlines()
    assert [line for line in lines if line[0] != "#" and bool(find_claims(line[2:])) != (line[0] == "+")] == []


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Tests, lint and the type check all pass.", ["lint", "tests", "types"]),
        ("The build is clean. Committed and pushed.", ["build", "commit", "push"]),
        ("Done and verified.", ["work"]),
        ("Tests pass, but lint does not.", ["tests"]),
        ("| `npm run build` | ✅ |\n| `mypy src` | ❌ |", ["build"]),
        ("테스트와 빌드 모두 통과했고, 커밋 후 푸시했습니다.", ["build", "commit", "push", "tests"]),
        ("린트는 통과했지만 타입 체크는 통과하지 못했습니다.", ["lint"]),
        ('<dk-node>{"title": "All tests pass."}</dk-node>', []),
    ],
)
def test_each_check_in_a_sentence_is_a_claim_of_its_own(reply, expected):
    assert kinds(reply) == expected


@pytest.mark.parametrize(
    ("reply", "everything", "scope", "count"),
    [
        ("Tests pass.", False, (), None),
        ("All 1,204 tests pass.", True, (), 1204),
        ("All of the new cart tests pass.", False, ("new", "cart"), None),
        ("All tests in billing/ pass.", False, ("billing/",), None),
        ("전체 테스트 42개 통과", True, (), 42),
        ("결제 테스트는 모두 통과합니다.", False, ("결제",), None),
    ],
)
def test_a_claim_knows_how_far_it_reaches(reply, everything, scope, count):
    (claim,) = find_claims(f"Here it is. {reply}")
    assert (claim.text, claim.everything, claim.scope, claim.count) == (reply, everything, scope, count)


@pytest.mark.parametrize(
    "vary",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", "  "),
        str.upper,
    ],
    ids=["decomposed", "crlf", "no-break spaces", "double spaces", "upper case"],
)
def test_how_the_text_is_encoded_changes_nothing(vary):
    assert kinds(vary("Lint is clean.\n```\nThe build succeeds\n```\n테스트가 통과했습니다.")) == ["lint", "tests"]


def test_a_huge_reply_keeps_its_ends_and_a_limited_number_of_claims():
    assert kinds("Lint is clean.\n" + "Some words. " * 100_000 + "All tests pass.") == ["lint", "tests"]
    assert len(find_claims(" ".join(f"All {n} tests pass." for n in range(1, 99)))) == MAX_CLAIMS


@pytest.mark.parametrize("filler", ["-", "1", ": ", "1,", "개"])
def test_a_long_run_of_filler_does_not_hang(filler):
    assert kinds(f"The tests {filler * 250} passover. 테스트 {filler * 250} 통과율.") == []


WORDS = [
    "all",
    "tests",
    "pass",
    "lint",
    "9" * 12,
    "1,",
    "0",
    "passed",
    "`",
    '"',
    "\n",
    "- ",
    ":",
    "테스트",
    "통과",
    "개",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12).map(" ".join))
def test_nothing_in_a_fence_or_a_block_quote_is_a_claim(text):
    assert all(claim.text for claim in find_claims(text))
    assert find_claims(f"~~~~\n{text}\n~~~~") == []
    assert find_claims("\n".join(f"> {line}" for line in text.splitlines())) == []
