"""The overview, the brief, the pulse and the panels, in the real window over real agents."""

import json
import time

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from talkak.proto.messages.gauges import LoadSample
from talkak.ui.desktop.features.cards.card import CardView
from talkak.ui.desktop.features.overview.brief import BriefCard
from talkak.ui.desktop.features.overview.tile import TileView
from talkak.ui.desktop.features.pulse.chart import ChartMark
from talkak.ui.desktop.features.pulse.page import FigureCard
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.rows import RowList
from tests.support.agents import Run, Say, Write, start_agent
from tests.support.cards import block
from tests.support.transcripts import Transcript
from tests.support.waiting import eventually
from tests.support.window import open_window, spin

COMMIT = "git add . && git commit -m 'Add the cart'"


def test_what_happened_is_on_the_home_screen_and_can_be_answered_there(talkak):
    claude, codex = start_agent(talkak, "claude"), start_agent(talkak, "codex")
    recap = Say(f"I committed it.\n{block('recap', '<b>Cart</b> is in', next='Deploy')}")
    claude.turn("Commit", Write("cart.py", "x = 1"), Run(COMMIT), Say("Here it is."), recap)
    question = block("question", "Round per line?", options=["Per line", "On the total"], recommendation="Per line")
    codex.turn("Refunds", Say(f"One thing.\n{question}"))
    talkak.run("sync")
    eventually(lambda: codex.status.attention == "question")

    # It was sent back for its block, and the turn still has one card.
    assert [card["source"] for card in talkak.json("cards", "--pane", claude.pane)] == ["agent"]

    brief = talkak.json("brief")
    assert [(item["text"], item["pane"]) for item in brief["waiting"]] == [("Round per line?", codex.pane)]
    (verified,) = brief["verified"]
    assert (verified["text"], verified["receipt"]) == (
        "<b>Cart</b> is in",
        talkak.json("receipts", "--pane", claude.pane)[0]["id"],
    )
    assert "Add the cart" in [item["text"] for item in brief["commits"]]
    assert f"talkak receipts --pane {claude.pane}" in talkak.run("brief").stdout
    assert [tile["pane"] for tile in talkak.json("overview")] == [codex.pane, claude.pane]
    assert "verified" in talkak.run("overview").stdout

    with open_window(talkak) as window:
        window.press("Mod+O")
        for text in (
            "Asks you · Round per line? · Recommended: Per line",
            "Next: Deploy",
            "1 Verified",
            "1 waiting · 1 at rest",
        ):
            window.wait_for_text(text)
        spin()  # the tiles take their places in the layout pass after their texts change
        asking, done = sorted(window.find(TileView), key=lambda tile: (tile.y(), tile.x()))
        assert (asking.tile.pane, window.api.indicators.headlines[claude.pane]) == (codex.pane, "<b>Cart</b> is in")
        window.wait_for_text("Commit verified", done)

        steps = [{"text": "Build", "state": "done"}, {"text": "Ship", "state": "now"}]
        claude.script(Say(block("plan", "Deploying", steps=steps), when="go ahead"))
        done.reply.setFocus()
        window.type("go ahead")
        window.press("Return")
        window.wait_for_text("Deploying · Step 2 of 2: Ship")
        assert talkak.json("brief")["verified"] == [verified]  # what was verified is still the cart
        window.until(lambda: not done.reply.text())

        (card,) = window.find(BriefCard)
        window.click("Verified", card)
        (items,) = window.find(RowList, card)
        items.setFocus()
        window.press("Return")
        window.until(lambda: "receipts" in (window.api.navigator.pages.current, window.api.navigator.panels.current))

        window.api.run("cards.open", pane=codex.pane)
        view = window.until(lambda: window.find(CardView))[0]
        codex.script(Say("On the total, then.", when="On the total"))
        view.findChildren(CardView.__base__)[1].setFocus()
        window.press("Return")
        window.until(lambda: len(window.find(CardView)) == 2)
        assert "Derived" in window.text(window.api.navigator.panels)
        codex.wait("done")  # the card is made at the first reply, and the gate then sends the agent back for its block

        answer = {"natural": "Please ship it.", "changes": [{"before": "plz", "after": "Please", "why": "In full."}]}
        talkak.home.config_file.write_text('[summaries]\nagent = "codex"')
        codex.script(Say(json.dumps(answer), when="plz ship"))
        window.api.run("phrase.open")
        window.type("plz ship")
        window.press("Return")
        window.wait_for_text("In full.")
        window.click("Put in pane")
        window.until(lambda: "Please ship it." in codex.screen())
        assert codex.status.state == "done"

        window.api.run("notebook.open")
        window.wait_for_text("plz → Please: In full.")
        window.click("Remove")
        window.until(lambda: "Please ship it." not in window.text(window.api.navigator.pages))

    talkak.run("brief", "--mark-read")
    assert talkak.json("brief")["verified"] == []
    assert talkak.json("brief", "--since", "1h")["verified"] == [verified]
    talkak.run("project", "remove", claude.project.id, "--close-panes")
    assert talkak.json("brief", "--since", "1h")["verified"] == []


def test_a_bar_of_the_pulse_leads_to_its_sessions(talkak):
    project = talkak.project(git=True)
    old = Transcript(talkak, project.folders[0], at=time.time() - 5 * 86400).prompt("Look around")
    old.command("rg cart").command("make", exit_code=2).edit("a.py", "a", "b").reply("Seen.", output=900)
    Transcript(talkak, project.folders[0], at=time.time() - 2 * 86400).prompt("Say hello").reply("Hello.", output=100)
    talkak.run("sync")
    (row,) = (line.split() for line in talkak.run("pulse").stdout.splitlines() if line.startswith(project.name))
    assert row[1:7] == ["1k", "3", "1.5", "50%", "1", "0.50"]
    assert [one["session"] for one in talkak.json("pulse", "--sessions", "friction")["sessions"]] == [old.session]

    with open_window(talkak) as window:
        window.press("Mod+Y")
        effort = window.until(lambda: [card for card in window.find(FigureCard) if card.value.text() == "1k"])[0]
        tallest = max(
            (p for p in effort.chart.parts if isinstance(p, ChartMark) and p.target), key=lambda p: p.rect.height()
        )
        QTest.mouseClick(effort.chart, Qt.MouseButton.LeftButton, pos=tallest.rect.center().toPoint())
        (sheet,) = window.until(lambda: window.find(Sheet))
        assert [row.title for row in window.find(RowList, sheet)[0].rows] == ["Look around"]
        window.press("Return")
        window.wait_for_text("Seen.")


def test_a_busy_pane_shows_in_the_machine_load_which_is_sampled_only_in_sight(talkak):
    project = talkak.project()
    busy, calm = talkak.pane(project, "sh", "-c", "yes >/dev/null; true"), talkak.pane(project, "cat")

    def only_the_busy_one_works():
        shares = {tree.pane: tree.cpu_percent for tree in talkak.call(LoadSample()).panes}
        return shares[busy] > 0 == shares[calm]

    eventually(only_the_busy_one_works)
    with open_window(talkak) as window:
        window.api.run("gauges.open")
        window.wait_for_text("% CPU")
        clock = window.api.navigator.panels.view("gauges").clock
        assert clock.isActive()
        window.api.navigator.close_panel()
        assert not clock.isActive()
