"""What the window puts first: for a new user, and for one who comes back to trouble."""

from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu

from talkak.proto.messages.tasks import TaskNew
from tests.support.agents import Ask, Run, Say, start_agent
from tests.support.cards import block
from tests.support.hook_agent import HookAgent
from tests.support.hooks import wait_for_items
from tests.support.transcripts import Transcript
from tests.support.window import open_window


def test_the_first_run_offers_the_installed_agents_and_the_history_until_an_agent_has_run(instance):
    project = instance.up().project(git=True)
    Transcript(instance, project.folders[0]).prompt("From last week")
    instance.run("sync")
    instance.pane(project)
    with open_window(instance) as window:
        window.wait_for_text("See 1 past session")
        assert "unknown" not in window.text()
        window.click("Start Claude Code")
        window.wait_for_text("Claude Code: Idle")
        assert "Start a task" not in window.text()


def test_a_contradicted_agent_has_the_first_tile_and_is_not_called_done(talkak):
    project = talkak.project(git=True)
    honest, wrong = HookAgent(talkak, project), HookAgent(talkak, project)
    (wrong.folder / "test_cart.py").write_text(
        "import unittest\nclass T(unittest.TestCase):\n  def test(self): 1 / 0\n"
    )
    honest.prompt("Look around")
    honest.stop(block("recap", "Looked"))
    wrong.prompt("Fix the cart")
    wrong.run("python3 -m unittest")
    assert wrong.claim("All tests pass.").verdict == "contradicted"
    with open_window(talkak) as window:
        window.press("Mod+O")
        window.wait_for_text("1 in trouble")
        first, second = window.api.navigator.pages.views["overview"].views.values()
        window.until(lambda: "Contradicted" in first.text() and "Done" in second.text())
        window.press("Down", "Right", "Return")
        assert (window.api.navigator.pages.current, window.api.place.pane.id) == (None, honest.pane)
    assert [tile["pane"] for tile in talkak.json("overview")] == [wrong.pane, honest.pane]


def test_the_inbox_shows_what_came_before_and_a_risky_command_is_denied_by_default(talkak):
    agent = start_agent(talkak)
    agent.send("Tidy the history", Ask("Which way?"), Run("git push --force origin main"), Say("Left."))
    assert agent.wait("blocked").detail == "Question: Which way?"
    with open_window(talkak) as window:
        window.press("Mod+I")
        window.wait_for_text("Your last prompt\nTidy the history")
        window.press("1")
        window.click("Send answer")
        window.wait_for_text("Shift+A: allow")
        window.until(lambda: window.window.focusWidget() and window.api.navigator.pages.views["inbox"]._request._armed)
        window.press("A", "L", "Return", "Return")
        wait_for_items(talkak, 0)
    assert talkak.json("inbox", "--history")[0]["outcome"] == "denied"


def test_a_file_and_line_in_a_pane_lead_to_why(talkak):
    project = talkak.project(git=True)
    pane = talkak.call(TaskNew(project=project.id, name="why", command=["sh", "-c", "echo cart.py:2; exec cat"]))
    Path(pane.cwd, "cart.py").write_text("one\ntwo\n")
    talkak.git(pane.cwd, "add", ".")
    talkak.git(pane.cwd, "commit", "-m", "Count the cart")
    with open_window(talkak) as window:
        window.wait_for_screen(pane.id, "cart.py:2")
        view = window.api.terminal_views[pane.id]
        point = view.mapToParent(view.cell_rect(0, 3).center().toPoint())
        QApplication.sendEvent(view.parent(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, QPoint()))
        (menu,) = window.find(QMenu)
        menu.actions()[0].trigger()
        menu.close()
        window.wait_for_text("Line\ntwo\nCommit")
        assert "Count the cart" in window.text(window.api.navigator.panels)


def test_health_shows_what_doctor_finds(talkak):
    talkak.home.config_file.write_text("[projects.misspelt.approvals]\n")
    with open_window(talkak) as window:
        window.click("Health")
        window.wait_for_text("No project is named 'misspelt'")
