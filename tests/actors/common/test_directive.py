import json
import re

import pytest

from talkak.actors.common.blocks import find_blocks
from talkak.actors.common.directive import MAX_DIRECTIVE_BYTES, default_directive, directive_for
from talkak.actors.summary_runner.cards.parse import card_content
from talkak.proto.errors import Invalid
from talkak.proto.host.paths import Home
from talkak.proto.messages.graph import Claim

SHOP = ("shop", "j1")


@pytest.fixture
def home(tmp_path):
    (tmp_path / "directives").mkdir()
    return Home.at(tmp_path)


def test_it_is_under_600_tokens_with_every_part(home):
    home.config_file.write_text("[directive]\nenglish = true\n")
    # More than any tokenizer in use makes of it: one for each mark, and one for every seven letters of a word.
    assert len(re.findall(r"[A-Za-z]{1,7}|\S|\n+", directive_for(home))) < 600


def test_its_examples_are_what_the_readers_accept():
    summary, node = find_blocks(default_directive())
    assert card_content(summary.fields).changed == ["..."]
    assert Claim.model_validate_json(json.dumps(node.fields)).evidence.path == "src/file.py"


def test_english_and_the_switch_are_set_per_project(home):
    home.config_file.write_text("[projects.shop.directive]\nenglish = true\n[projects.blog.directive]\nenabled = false")
    assert '"english"' not in directive_for(home)
    assert '"english"' in directive_for(home, SHOP)
    assert "<!--" not in directive_for(home, SHOP)
    assert directive_for(home, ("blog", "j2")) == ""


def test_the_closest_override_wins_however_it_was_saved(home):
    (home.config / "directive.md").write_bytes(b"\xef\xbb\xbfBe brief.\r\n<!-- english = true -->\r\nFix it.\r\n")
    assert directive_for(home, SHOP) == "Be brief."
    (home.config / "directives/shop.md").write_text("By name.")
    assert (directive_for(home, SHOP), directive_for(home)) == ("By name.", "Be brief.")
    (home.config / "directives/j1.md").write_text("By id.")
    assert directive_for(home, SHOP) == "By id."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Be brief.".encode("utf-16"), "UTF-8"),
        ("Hi".encode("utf-16-le"), "UTF-8"),
        (b"x" * (MAX_DIRECTIVE_BYTES + 1), "limit"),
    ],
    ids=["utf-16", "no mark", "large"],
)
def test_an_unusable_override_is_named(home, content, cause):
    (home.config / "directive.md").write_bytes(content)
    with pytest.raises(Invalid, match=rf"directive\.md .*{cause}"):
        directive_for(home)
