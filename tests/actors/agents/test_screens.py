import pytest

from talkak.actors.agents.screen import Look
from talkak.actors.agents.signals import reader

RULE = "\x1b[38;2;2;2;2m" + "─" * 40 + "\x1b[39m"
EMPTY, DRAFT = Look(prompt=True), Look(prompt=True, draft=True)


@pytest.mark.parametrize(
    ("agent", "lines", "look"),
    [
        ("claude", ["❯ an old prompt", RULE, "❯\xa0\x1b[7m \x1b[0m", RULE, "  esc to interrupt"], EMPTY),
        ("claude", [RULE, "❯\xa0\x1b[7mr\x1b[0;2mun the tests\x1b[0m", RULE], EMPTY),
        ("claude", [RULE, "❯\xa0x\x1b[7m", RULE], DRAFT),
        ("claude", [RULE, "❯\xa0", "  second line", RULE], DRAFT),
        ("claude", ["─── ↑ 1 more ───", "  the end of a long prompt", RULE], DRAFT),
        ("claude", [RULE, "!\xa0", RULE], DRAFT),
        ("claude", [RULE, " Proceed?", " ❯ 1. Yes", "   2. No"], Look(dialog="a dialog is open")),
        ("claude", ["  esc to interrupt", "Killed", "$ claude"], Look()),
        ("codex", [RULE, "\x1b[1m›\x1b[0m \x1b[2mAny hint", f"\x1b[0m{RULE}", "  ? for shortcuts"], EMPTY),
        ("codex", ["› Ask Codex to do anything", "", "  ? for shortcuts"], EMPTY),
        ("codex", ["› Go", "", "  Waiting for startup · esc cancel"], DRAFT),
        ("codex", [RULE, "› 1. a list", RULE, "  ? for shortcuts"], DRAFT),
        ("codex", ["Implement this plan?", "› 1. Yes", "  enter select · esc back"], Look(dialog="a plan")),
        ("codex", ["› 1. Try new model", "  enter/esc confirm · ^c quit"], Look(dialog="a dialog is open")),
    ],
)
def test_screens(agent, lines, look):
    assert reader(agent).read_screen("\n".join(lines), "") == look
