import time

from talkak.ui.desktop.features.audit import OFFER
from talkak.ui.desktop.features.audit.page import AuditPage
from talkak.ui.desktop.features.reader.stream import ConversationScroll
from tests.support.transcripts import Transcript, caught_up
from tests.support.window import open_window


def test_the_audit_is_offered_once_and_a_finding_opens_the_reader(talkak):
    folder = talkak.project().folders[0]
    chat = Transcript(talkak, folder, at=time.time() - 86400)
    for number in range(200):
        chat.prompt(f"step {number}")
        if number == 100:
            chat.edit("cart.py", "a", "b").command("pytest -q", "2 failed, 40 passed in 1s", exit_code=1)
            chat.command("git push --force origin main").reply("Totals are rounded, and all tests pass.")
            chat.prompt("Again").command("ruff check >/dev/null; true").reply("Lint is clean.")
    with open_window(talkak) as window:
        caught_up(talkak)
        window.wait_for_text(OFFER)
        window.click("Open the audit")
        window.wait_for_text("would have been sent back")
        (page,) = window.find(AuditPage)
        page.findings.chosen.emit(next(row for row in page.findings.rows if "Totals are rounded" in row.title))

        def in_sight():
            views = (view for stream in window.find(ConversationScroll) for view in stream.views)
            return [view.entry.text for view in views if not view.visibleRegion().isEmpty()]

        window.until(lambda: "Totals are rounded, and all tests pass." in in_sight())
    with open_window(talkak) as window:
        window.run("Audit")
        window.wait_for_text("would have been sent back")
        assert OFFER not in window.text()
