from typing import get_args

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from talkak.proto.messages.search import HitKind
from talkak.ui.desktop.features.reader.entries import StepView
from talkak.ui.desktop.features.reader.looks import ICONS
from talkak.ui.desktop.features.reader.prose import Prose
from talkak.ui.desktop.features.reader.stream import MOST_VIEWS, ConversationScroll
from talkak.ui.desktop.features.search.page import SearchPage
from talkak.ui.desktop.kit import paint
from talkak.ui.desktop.kit.code import DiffView
from tests.support.transcripts import Transcript, caught_up
from tests.support.window import open_window

HOSTILE = "**bold** <b>tag</b> <img src='/etc/hostname'> ![alt](https://example.com/a.png)"


def in_sight(stream):
    return [view.entry.text for view in stream.views if not view.visibleRegion().isEmpty()]


def test_every_kind_has_an_icon(qapp):
    image = QImage(20, 20, QImage.Format.Format_ARGB32)
    for kind in get_args(HitKind):
        image.fill(0)
        with paint.smooth(image) as painter:
            paint.draw_icon(painter, image.rect(), ICONS[kind])
        assert any(bytes(image.bits())), kind


def test_a_hit_opens_a_long_conversation_at_its_spot(talkak):
    chat = Transcript(talkak, talkak.project().folders[0])
    for number in range(1000):
        chat.prompt(f"step {number}")
        if number == 500:
            chat.command("deploy", "getUserName failed", exit_code=1).edit("a.py", "old", "new").reply(HOSTILE)
    caught_up(talkak)
    with open_window(talkak) as window:
        window.press("Mod+S")
        window.wait_for_text("1,000 prompts")
        window.type("username")
        window.wait_for_text("1 hit")
        (page,) = window.find(SearchPage)
        page.filters.kind.choose("prompt")
        window.wait_for_text("Nothing matches")
        page.filters.kind.choose(None)
        window.wait_for_text("1 hit")
        window.press("Return")

        (stream,) = window.until(lambda: window.find(ConversationScroll))
        window.until(lambda: "deploy" in in_sight(stream))
        command, edit = window.find(StepView)
        assert "getUserName failed" in window.text(command)
        assert not window.find(DiffView)
        edit.toggle()
        (diff,) = window.until(lambda: window.find(DiffView))
        assert [line.kind for line in diff.lines[1:]] == ["removed", "added"]
        window.click("Copy", within=edit)
        assert QGuiApplication.clipboard().text() == "@@\n-old\n+new"
        (reply,) = (prose for prose in window.find(Prose) if "bold" in prose.toPlainText())
        assert reply.toPlainText().strip() == "bold <b>tag</b> <img src='/etc/hostname'> !alt"
        assert "<img" not in reply.toHtml()

        window.until(lambda: stream.verticalScrollBar().setValue(0) or stream.views[0].entry.text < "step 330")
        numbers = [int(view.entry.text[5:]) for view in stream.views]
        assert numbers == list(range(numbers[0], numbers[0] + MOST_VIEWS))

        window.press("End")
        window.until(lambda: "step 999" in in_sight(stream))
        chat.reply("just now")
        window.until(lambda: "just now" in in_sight(stream))
        talkak.run("forget", chat.session)
        window.wait_for_text("This conversation was forgotten")


def test_forgetting_a_fork_says_that_the_shared_part_stays(talkak):
    fork = Transcript(talkak, talkak.project().folders[0]).prompt("Look around").reply("Seen.").fork(talkak)
    fork.prompt("Look again")
    caught_up(talkak)
    with open_window(talkak) as window:
        window.api.run("reader.open", session=fork.session)
        window.wait_for_text("Look again")
        window.click("More")
        (menu,) = window.until(lambda: window.find(QMenu))
        menu.actions()[-1].trigger()
        menu.close()
        window.click("Forget")
        window.wait_for_text("it was forked from stays")
