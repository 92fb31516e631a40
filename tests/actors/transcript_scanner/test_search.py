import time
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from talkak.actors.transcript_scanner.search.matching import CANDIDATES
from talkak.proto.messages.search import Fact, FactIndex, Search

DAY = 86400


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("text", "query", "marks"),
    [
        ("call getUserName now", "UserName", ["UserName"]),
        ("call getUserName now", "USERNAME", ["UserName"]),
        ("call getUserName now", "getuser", ["getUser"]),
        ("parseHTTPResponse", "response", ["Response"]),
        ("see pty_write(fd)", "write", ["write"]),
        ("open src/app.py", "app.py", ["app", "py"]),
        ("로그인버그를 고쳐줘", "버그", ["버그"]),
        ("로그인버그를 고쳐줘", unicodedata.normalize("NFD", "그인버"), ["그인버"]),
        (unicodedata.normalize("NFD", "결제를 확인"), "결제", ["결제"]),
        ("修复登录错误", "登录", ["登录"]),
        ("修复登录错误", "误", ["误"]),
        ("API키를 바꿔", "api 키", ["API키"]),
        ("Café ＦＵＬＬ Привет", "cafe full ПРИВЕТ", ["Café", "ＦＵＬＬ", "Привет"]),
        ("🤖Generated", "generated", ["Generated"]),
        ("die Straße", "STRASSE", ["Straße"]),
        ("this AND that", 'AND "this and"', ["this", "AND"]),
        ("filler " * 500 + "needle" + " filler" * 500, "needle", ["needle"]),
    ],
    ids=lambda value: None if len(value) < 40 else "long",
)
def test_finds_and_marks(record, text, query, marks):
    record.transcript().prompt(text).prompt("something else")
    assert [marked(hit) for hit in record.search(query)] == [marks]


def test_a_snippet_leaves_out_noise_unless_that_matched(record):
    record.transcript().reply(f'See {record.folder}/app.py\n<dk-summary>{{"headline": "Shipped"}}</dk-summary>')
    assert [hit.snippet for hit in record.search("app")] == ["See app.py"]
    assert [marked(hit) for hit in record.search("shipped")] == [["Shipped"]]


def test_every_word_counts(record):
    record.transcript().prompt("로그인 화면 red green")
    assert record.search('"red green" 화면')
    assert not any(
        record.search(query) for query in ("로그인 버그", '"green red"', "red blue", "인화", '"', "*", "\u0301")
    )


def test_any_text_is_a_query(record):
    record.transcript().prompt("some text")
    assert record.search("some")

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.text() | st.text('"*^:()-{}+, \0\ue000aNEARORT가\u0301_'), st.none() | st.text())
    def ask(query, file):
        assert len(record.talkak.call(Search(query=query, file=file, project=record.project.id)).hits) <= 1

    ask()
    assert record.talkak.json("search", "--no-such-flag", "x" * 100_000) == []


def test_an_old_exact_phrase_outranks_many_new_mentions(record):
    old = record.transcript(at=time.time() - 90 * DAY).reply("the refund tax is wrong")
    new = record.transcript()
    for number in range(CANDIDATES + 20):
        new.command(f"cat {number}", "tax table, and elsewhere a refund")
    hits = record.search("refund tax")
    assert (len(hits), hits[0].session) == (20, old.session)
    assert len(record.search("refund", limit=500)) == CANDIDATES + 21


def test_filters(record):
    now = time.time()
    record.transcript(at=now - 10 * DAY).prompt("topic old")
    record.transcript().reply("topic").edit("src/Cart.py", "", "topic").edit("b.py", "", "topic cart")
    other = record.talkak.project()
    record.transcript(other.folders[0]).prompt("topic")

    def kinds(query="topic", **filters):
        return sorted(hit.kind for hit in record.search(query, **filters))

    assert kinds() == kinds(agent="claude") == ["edit", "edit", "prompt", "reply"]
    assert kinds(project=other.name) == kinds(until=now - DAY) == ["prompt"]
    assert kinds(since=now - DAY, kinds=["reply", "prompt"]) == ["reply"]
    assert kinds(file="cart.py") == kinds("", file="src/Ca") == ["edit"]
    assert kinds(agent="codex") == []


def test_facts_are_found_replaced_and_retired(record):
    chat = record.transcript()

    def put(ref, kind, text, cursor=None, **more):
        fact = Fact(ref=ref, kind=kind, project=record.project.id, at=time.time(), text=text, **more)
        return record.talkak.call(FactIndex(source=record.project.id, cursor=cursor, facts=[fact])).cursor

    assert put("c1", "commit", "Round refunds\nbody", "7", paths=["billing/refund.py"]) == "7"
    assert put("n1", "node", "Refunds ignore tax") == "7"
    put("d1", "decision", "Denied: git push --force", session=chat.session)
    assert {(h.kind, h.ref, h.title) for h in record.search("refund")} == {
        ("commit", "c1", "Round refunds"),
        ("node", "n1", "Refunds ignore tax"),
    }
    assert [hit.ref for hit in record.search("", file="billing/")] == ["c1"]
    put("n1", "node", "Refunds include tax")
    assert (len(record.search("ignore")), len(record.search("include"))) == (0, 1)
    put("n1", "node", "")
    assert not record.search("tax")
    assert record.texts(chat.prompt("push it").session) == ["push it", "Denied: git push --force"]


def test_the_cli_prints_no_escapes(record):
    hostile = "zqescape \x1b]52;c;eA==\x07 \x9b2J \u202e ``` done"
    chat = record.transcript().prompt(hostile).command("cat x", hostile).edit("a.py", "a", "b").reply("**ok**")
    assert record.search("zqescape")
    markdown = record.talkak.run("show", chat.session).stdout
    printed = markdown + record.talkak.run("search", "zqescape").stdout + record.talkak.run("sessions").stdout
    assert not set(printed) & set("\x1b\x07\x9b\u202e")
    assert all(part in markdown for part in ("## You", "````text\nzqescape", "```diff\n@@\n-a\n+b\n```", "**ok**"))
    shown = record.talkak.json("show", chat.session)
    assert (shown["session"], [e["kind"] for e in shown["entries"]]) == (
        chat.session,
        ["prompt", "command", "edit", "reply"],
    )
