import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.common.blocks import MAX_BLOCK_CHARACTERS, MAX_BLOCKS, find_blocks, without_blocks

SUMMARY = '<dk-summary>{"kind": "recap", "headline": "로그인"}</dk-summary>'
NODE = '<dk-node>{"title": "a",\n "body": "two\nlines"}</dk-node>'


def test_blocks_are_found_in_order_and_by_tag():
    reply = f"Done.\n{NODE}\nMore. {SUMMARY}"
    assert [block.tag for block in find_blocks(reply)] == ["dk-node", "dk-summary"]
    assert [block.fields for block in find_blocks(reply, "dk-node")] == [{"title": "a", "body": "two\nlines"}]
    assert without_blocks(reply) == "Done.\n\nMore."


@pytest.mark.parametrize(
    "reply",
    [f"```\n{SUMMARY}\n```", '<dk-summary>\n```json\n{"kind": "recap"}\n```\n</dk-summary>', f"`a` {SUMMARY}"],
)
def test_a_block_that_is_only_dressed_as_code_counts(reply):
    assert [block.fields["kind"] for block in find_blocks(reply)] == ["recap"]


@pytest.mark.parametrize(
    "reply", [f"Write `{SUMMARY}` last.", f"```python\nprint('{SUMMARY}')\n```", "The <dk-summary> tag is parsed."]
)
def test_talk_about_blocks_is_no_block(reply):
    assert find_blocks(reply) == []
    assert without_blocks(reply) == reply


@pytest.mark.parametrize(
    ("inside", "problem"),
    [
        ("{'a': 1}</dk-node>", "not valid JSON"),
        ("[1]</dk-node>", "not one JSON object"),
        ('{"a": 1}', "does not follow"),
        ("[" * 15_000, "nested too deeply|not valid JSON"),
        ('{"a": "' + "x" * MAX_BLOCK_CHARACTERS + '"}</dk-node>', "longer than the limit"),
    ],
    ids=range(5),
)
def test_a_malformed_block_names_its_fault_and_spares_the_next(inside, problem):
    bad, good = find_blocks(f"<dk-node>{inside}\n{NODE}")
    assert bad.fields == {}
    assert any(words in bad.problem for words in problem.split("|"))
    assert good.fields["title"] == "a"


def test_the_number_of_blocks_is_limited():
    assert len(find_blocks(SUMMARY * (MAX_BLOCKS + 5))) == MAX_BLOCKS


@given(st.lists(st.text() | st.sampled_from(["</dk-node>", "<dk-node>{", "\n```\n", "`"])).map("".join))
def test_any_text_survives_inside_a_block(text):
    (block,) = find_blocks(f"<dk-node>{json.dumps({'body': text})}</dk-node>")
    assert block.fields == {"body": text}
