"""Undo from the window: in review, in the reader and from the palette."""

from talkak.ui.desktop.features.review.page import ReviewPage
from talkak.ui.desktop.kit.dialogs import Dialog
from tests.support.agents import Run, Say, Write, start_agent
from tests.support.hook_agent import CARD, HookAgent
from tests.support.window import open_window


def dialog_saying(window, text):
    return window.until(lambda: [dialog for dialog in window.find(Dialog) if text in window.text(dialog)])[0]


def test_review_takes_back_a_turn_or_a_file_and_shows_a_refusal(talkak):
    agent = HookAgent(talkak, talkak.project(git=True))
    tax, vat, readme = (agent.folder / name for name in ("tax.py", "vat.py", "README.md"))
    agent.prompt("Add <b>tax</b> to the cart, and round each line")
    agent.write("tax.py", "RATE = 10\n")
    agent.run("echo 'x = 1' > vat.py && rm README.md")
    agent.stop("Added." + CARD)
    with open_window(talkak) as window:
        window.api.run("review.open", pane=agent.pane)
        (page,) = window.until(lambda: window.find(ReviewPage))
        window.until(page.scope.chooser.isVisible)
        page.scope.chooser.choose(1)
        window.wait_for_text("against the start of turn 1", page)
        assert "Turn 1 (3 files): Add <b>tax</b> to the cart" in window.text(page)

        page.files.list.select("vat.py")
        window.click("Undo this file")
        window.click("Undo", dialog_saying(window, "vat.py\nis deleted"))
        window.wait_for_text("Undone", page)
        assert (tax.exists(), vat.exists(), readme.exists()) == (True, False, False)

        window.click("Undo this turn")
        dialog = dialog_saying(window, "README.md\ncomes back")
        assert "vat.py" not in window.text(dialog)
        window.click("Undo", dialog)
        window.wait_for_text("3 files, undone", page)
        assert (tax.exists(), readme.exists()) == (False, True)

        window.run("Redo what was undone")
        window.click("Redo", dialog_saying(window, "Redo the last undo"))
        window.wait_for_text("3 files, 1 undone", page)
        assert (tax.exists(), vat.exists(), readme.exists()) == (True, False, False)

        tax.write_text("RATE = 12\n")
        window.run("Undo the agent's last turn")
        window.click("Undo", dialog_saying(window, "Undo turn 1"))
        assert "tax.py" in window.text(dialog_saying(window, "The undo did not go through"))
        assert tax.read_text() == "RATE = 12\n"


def test_an_undo_waits_for_the_agent_and_lists_the_files_that_it_left(talkak):
    agent = HookAgent(talkak, talkak.project(git=True))
    agent.prompt()
    agent.run("echo 'x = 1' > vat.py && echo 1 > rates.csv")
    with open_window(talkak) as window:
        window.api.run("turn.undo", pane=agent.pane)
        window.click("Undo", dialog_saying(window, "Undo turn 1"))
        window.click("OK", dialog_saying(window, "The undo did not go through"))
        agent.stop("Added." + CARD)
        (agent.folder / ".gitignore").write_text("rates.csv\n")
        window.api.run("turn.undo", pane=agent.pane)
        window.click("Undo", dialog_saying(window, "Undo turn 1"))
        assert "rates.csv" in window.text(dialog_saying(window, "1 file stayed untouched"))
    assert ((agent.folder / "vat.py").exists(), (agent.folder / "rates.csv").exists()) == (False, True)


def test_the_reader_shows_the_files_of_each_prompt_and_takes_them_back(talkak):
    agent = start_agent(talkak, "claude")
    agent.turn("Go on", Write("tax.py", "RATE = 10\n"), Run("echo 'x = 1' > vat.py"), Say("Added." + CARD))
    agent.turn("Go on", Say("Nothing is left."))
    agent.turn("Go on", Write("cart.py", "y = 2\n"), Say("Added." + CARD))
    talkak.run("sync")
    with open_window(talkak) as window:
        window.api.run("reader.open", pane=agent.pane)
        window.wait_for_text("Turn 3 changed 1 file")
        assert [line for line in window.text().splitlines() if line.startswith("Turn ")] == [
            "Turn 1 changed 2 files",
            "Turn 3 changed 1 file",
        ]
        window.click("Undo vat.py")
        window.click("Undo", dialog_saying(window, "Undo one file of turn 1"))
        window.wait_for_text("Undone")
        assert sorted(file.name for file in agent.folder.glob("*.py")) == ["cart.py", "tax.py"]
        window.click("Review")
        window.wait_for_text("against the start of turn")
