import json
import os
import re

import pytest
from hypothesis import HealthCheck, given, settings

from talkak.actors.agents.json_lines import MAX_LINE_BYTES
from talkak.proto.messages.actor import Check
from talkak.proto.messages.usage import UsageGet
from tests.support.strategies import json_values, spoilt


def skipped(record):
    """Reason -> lines, over all tests so far."""
    record.search("")
    details = [finding.detail for finding in record.talkak.call(Check(), to="transcript_scanner").findings[1:]]
    return {detail.split(": ", 1)[1].split(". In ")[0]: int(detail.split()[1]) for detail in details}


def test_a_half_written_line_waits_for_its_end(record):
    chat, before = record.transcript().prompt("one"), skipped(record)
    line = chat.line("user", "two")
    assert record.texts(chat.append(line[:40]).session) == ["one"]
    assert record.texts(chat.append(line[40:-1]).session) == ["one", "two"]
    assert record.texts(chat.append(b"\n").prompt("three").session) == ["one", "two", "three"]
    assert skipped(record) == before


def test_odd_lines_keep_their_neighbours_and_are_counted(record):
    chat, before = record.transcript(), skipped(record)
    odd_usage = {"id": "m", "usage": {"output_tokens": 10**30}}
    lines = [
        b"\xef\xbb\xbf" + chat.line("user", "after a mark"),
        b"\n  \r\n",
        chat.line("user", "windows", novel={"field": 1}).replace(b"\n", b"\r\n"),
        chat.line("user", "bad ? byte").replace(b"?", b"\xff"),
        chat.line("user", "lone \ud83d half\0"),
        b"not json\n[1]\n" + b"[" * 100_000 + b"\n",
        chat.line("user", "torn")[:50] + chat.line("user", "after a torn line"),
        chat.line("hologram", "x"),
        chat.line("user", 5) + chat.line("assistant", [], message=odd_usage) + b'{"no": "type"}\n',
        chat.line("user", "no time", timestamp="soon"),
    ]
    kept = ["after a mark", "windows", "bad \ufffd byte", "lone ? half", "after a torn line", "no time"]
    assert record.texts(chat.append(b"".join(lines)).session) == kept
    counted = {reason: count - before.get(reason, 0) for reason, count in skipped(record).items()}
    assert {reason: count for reason, count in counted.items() if count} == {
        "not valid JSON": 4,
        "unknown record type 'hologram'": 1,
        "a record of an unexpected shape": 3,
    }


def test_huge_lines(record):
    chat = record.transcript().prompt("one").command("cat big", "zqhead " + "y" * 20_000_000 + " zqtail")
    chat.append(b"x" * (MAX_LINE_BYTES + 5) + b"\n").prompt("two")
    assert record.texts(chat.session) == ["one", "cat big", "two"]
    assert record.search("zqhead zqtail")
    assert skipped(record)["longer than 64 MiB"] == 1
    chat.path.unlink()


@pytest.mark.parametrize("change", ["truncated", "moved", "replaced", "rewritten"])
def test_a_file_that_changes_under_the_scanner(record, change):
    chat = record.transcript().prompt("one").reply("two", output=9)
    assert record.texts(chat.session) == ["one", "two"]
    first, second = chat.path.read_bytes().splitlines(keepends=True)
    third = chat.line("user", "three " * 200)
    if change == "truncated":
        os.truncate(chat.path, len(first))
        record.texts(chat.session)
        chat.append(third)
    elif change == "moved":
        (elsewhere := chat.path.parent.with_name(chat.session)).mkdir()
        chat.path = chat.path.rename(elsewhere / chat.path.name)
        chat.append(third)
    elif change == "replaced":
        chat.path.with_suffix(".new").write_bytes(third + first + second)
        chat.path.with_suffix(".new").replace(chat.path)
    else:
        chat.path.write_bytes(third + second)
    assert record.texts(chat.session) == ["one", "two", json.loads(third)["message"]["content"]]
    assert record.ask(UsageGet(session=chat.session)).totals.output == 9


def test_what_is_no_transcript_is_passed_over(record):
    chat = record.transcript().prompt("one")
    (chat.path.parent / "folder.jsonl").mkdir()
    (chat.path.parent / "empty.jsonl").touch()
    (chat.path.parent / "gone.jsonl").symlink_to("nowhere")
    os.mkfifo(chat.path.parent / "pipe.jsonl")
    assert record.texts(chat.session) == ["one"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "nothing"], "no session 'nothing'"),
        (["search", "x", "--project", "nothing"], "no project 'nothing'"),
        (["usage", "--since", "03/04/2026"], "is no date"),
        (["forget"], "either a session or a project"),
    ],
)
def test_a_bad_argument_names_its_cause(record, arguments, cause):
    assert cause in record.talkak.fails(*arguments)


@given(json_values)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
def test_any_value_anywhere_in_a_row_costs_at_most_that_row(record, value):
    sound = record.transcript().prompt("A prompt").command("ls", "a").edit("a.py", "x", "y").reply("A reply")
    transcript = record.transcript().prompt("First")
    rows = [json.loads(line) | {"sessionId": transcript.session} for line in sound.path.read_text().splitlines()]
    for number, changed in enumerate(spoilt(rows, value)):
        # With ids of its own, or it would be passed over as a repeat.
        text = "".join(json.dumps(row) + "\n" for row in changed)
        transcript.append(re.sub(r'("(?:uuid|id|tool_use_id)": ")', rf"\g<1>{number}-", text).encode())
    transcript.prompt("Last")
    assert {"First", "Last"} <= set(record.texts(transcript.session))
