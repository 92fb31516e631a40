import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.agents import CLAUDE_RULES, Say, Write, start_agent
from tests.support.terminal_view import Shown, until

REPLY = "## 결과 ✅\n\n| a | 日本語 |\n|---|---|\n| `x` | **bold** *slanted* |\n\n```python\nprint('fin')\n```"
CARD = '\n<dk-summary>{"kind": "recap", "headline": "Wrote a.py"}</dk-summary>'


def claude_flags(renderer):
    return ["--permission-mode", "manual", "--settings", json.dumps(CLAUDE_RULES | {"tui": renderer})]


@pytest.mark.parametrize(
    ("name", "flags"),
    [("claude", claude_flags("fullscreen")), ("claude", claude_flags("default")), ("codex", None)],
    ids=["claude-fullscreen", "claude-classic", "codex"],
)
def test_an_agent_takes_two_lines_survives_focus_changes_and_looks_as_in_tmux(talkak, name, flags):
    agent = start_agent(talkak, name, flags=flags, typed=False)
    shown = Shown(talkak, agent.pane, size=(860, 700))
    agent.script(Write("a.py", "def f():\n    return '한글'\n"), Say(REPLY + CARD))
    shown.view.paste_text("first")
    shown.wait_for_text("first")
    QTest.keyClick(shown.view, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    shown.view.paste_text("둘째")
    shown.wait_for_text("둘째")
    assert shown.view.cursor_at.row == shown.locate("둘째")[0] == shown.locate("first")[0] + 1, "where preedit shows"
    QTest.keyClick(shown.view, Qt.Key.Key_Return)

    def replied():
        shown.view.clearFocus()
        shown.view.setFocus()
        return "print('fin')" in shown.view.screen_text()

    until(replied, shown.view.screen_text)
    agent.wait("done")
    shown.wait_until_like_tmux()
    shown.close()
    agent.quit()
