"""Reads a conversation a page at a time, so that its length does not matter, and follows it while it goes on."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtGui import QGuiApplication

from talkak.proto.errors import NotFound, TalkakError
from talkak.proto.messages import record as m
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.reader.prompt_turns import PromptTurns
from talkak.ui.desktop.features.reader.stream import ConversationScroll
from talkak.ui.desktop.kit.controls import Button, MenuEntry, show_menu
from talkak.ui.desktop.kit.dialogs import confirm
from talkak.ui.desktop.kit.page import View
from talkak.ui.text.conversation import entry_markdown, session_markdown
from talkak.ui.text.values import counted, inert

PAGE = 30
_NO_CONVERSATION = "Start an agent in the pane. What is asked and answered shows here."


class ReaderPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Conversation")
        self._api, self.stream = api, ConversationScroll()
        self._turns = PromptTurns(api, self.stream)
        self._wanted: m.ConversationGet | None = None  # the first page, until it has come
        self._words: Sequence[str] = ()
        self._session: m.Session | None = None
        self._earlier = self._later = self._grew = False
        self._more = Button(on_click=self._show_menu, kind="ghost", icon="dots-three", tip="More")
        self.tools.add(
            Button(on_click=lambda: self._jump(False), kind="ghost", icon="arrow-line-up", tip="To the start (Home)"),
            Button(on_click=lambda: self._jump(True), kind="ghost", icon="arrow-line-down", tip="To the end (End)"),
            Button("Resume in a pane", self._resume, icon="play"),
            self._more,
        )
        self.set_content((self.stream, 1))
        self.setFocusProxy(self.stream)
        self._live = api.bus.live(self, self._question, self._take, self._fail, pace=0.05)
        self.stream.moved.connect(self._live.changed)
        self.stream.jump_wanted.connect(self._jump)
        api.bus.follow(m.RecordGrew, self._note_growth, self._look_again, owner=self)
        api.bus.follow(m.Forgotten, self._note_erasure, owner=self)

    def open(
        self,
        session: str | None = None,
        entry: int | None = None,
        words: Sequence[str] = (),
        pane: str | None = None,
        **_: Any,
    ) -> None:
        self._clear()
        self._words = words
        pane = pane or (self._api.place.pane.id if self._api.place.pane else None)
        status = self._api.model.statuses.get(pane or "")
        if session:
            self._want(m.ConversationGet(session=session, around=entry, limit=PAGE))
        elif status and status.session:
            self._want(m.ConversationGet(session=status.session, last=True, limit=PAGE))
        else:
            self.show_empty("chats", "No conversation in this pane", _NO_CONVERSATION)
            self._api.bus.ask(m.SessionList(pane=pane or "", limit=1), self._open_latest, owner=self)

    def _open_latest(self, found: m.Sessions) -> None:
        if found.sessions and not self._wanted and not self._session:
            self._want(m.ConversationGet(session=found.sessions[0].session, last=True, limit=PAGE))

    def _clear(self) -> None:
        self._wanted = self._session = None
        self.stream.start([], sought=None, words=(), at_end=False)
        self._turns.show(None)
        self.title.set("Conversation")
        self.subtitle.set("")
        self.tools.hide()
        self._live.refresh()  # drops an answer that is still under way

    def _want(self, first: m.ConversationGet) -> None:
        self._wanted = first
        self._live.refresh()

    def _jump(self, to_end: bool) -> None:
        if self._session:
            self._want(m.ConversationGet(session=self._session.session, last=to_end, limit=PAGE))

    def _question(self) -> m.ConversationGet | None:
        if self._wanted or not self._session:
            return self._wanted
        name, entries = self._session.session, [view.entry for view in self.stream.views]
        if self._earlier and self.stream.near_start:
            return m.ConversationGet(session=name, before=entries[0].id, limit=PAGE)
        if (self._later or self._grew) and (self.stream.near_end or self.stream.following):
            # From a little before the end: a call may have its result now, or a subagent's step have come late.
            again = entries[-PAGE:] if self._grew else entries[-1:]
            self._grew = False
            return m.ConversationGet(session=name, after=again[0].id - 1 if again else 0, limit=len(again) + PAGE)
        return None

    def _take(self, page: m.Conversation) -> None:
        wanted, self._wanted, self._session = self._wanted, None, page.session
        session = page.session
        about = [self._api.model.project_name(session.project), self._api.model.agent_name(session.agent)]
        self.title.set(session.title[:70] or "Conversation")
        self.subtitle.set(" · ".join(filter(None, [*about, counted(session.prompts, "prompt")])))
        self.tools.show()
        if wanted or not self.stream.views:
            self._earlier, self._later = page.earlier, page.later
            self.show_content()
            sought, at_end = wanted.around if wanted else None, bool(wanted and wanted.last)
            self.stream.start(page.entries, sought=sought, words=self._words, at_end=at_end)
            self.stream.setFocus()
        elif page.entries and page.entries[-1].id < self.stream.views[0].entry.id:
            self._earlier = page.earlier
            self._later |= self.stream.merge(page.entries, at_start=True)
        else:
            bar = self.stream.verticalScrollBar()
            self.stream.following |= not self._later and 0 < bar.value() == bar.maximum()
            self._later = page.later
            self._earlier |= self.stream.merge(page.entries, at_start=False)
        self._turns.show(session)

    def _fail(self, error: TalkakError) -> None:
        if isinstance(error, NotFound):
            self.show_empty("chats", "Nothing of this conversation is in the record", _NO_CONVERSATION)
        elif not self._session:
            self.show_error(error)

    def _note_growth(self, event: m.RecordGrew) -> None:
        shown = self._wanted or self._session
        if shown and shown.session in event.sessions:
            self._look_again()

    def _look_again(self) -> None:
        self._grew = True
        self._live.changed()

    def _note_erasure(self, event: m.Forgotten) -> None:
        if self._session and self._session.session in event.sessions:
            self._clear()
            self.show_empty("eraser", "This conversation was forgotten")

    def _resume(self) -> None:
        if self._session:
            self._api.bus.ask(
                m.SessionResume(session=self._session.session), lambda r: self._api.navigator.show_pane(r.pane)
            )

    def _show_menu(self) -> None:
        if not (session := self._session):
            return
        entries: list[MenuEntry] = [
            ("Copy as Markdown", lambda: self._copy(session, [session_markdown(session)], 0)),
            ("Copy the session id", lambda: QGuiApplication.clipboard().setText(session.session)),
        ]
        if session.parent:
            entries.append(("Open what it was forked from", lambda: self.open(session=session.parent)))
        show_menu(self._more, [*entries, None, ("Forget this conversation…", lambda: self._forget(session))])

    def _copy(self, session: m.Session, gathered: list[str], after: int) -> None:
        def take(page: m.Conversation) -> None:
            gathered.extend(map(entry_markdown, page.entries))
            if page.later:
                return self._copy(session, gathered, page.entries[-1].id)
            QGuiApplication.clipboard().setText(inert("\n\n".join(gathered)))
            return self._api.toast("The conversation is on the clipboard.")

        self._api.bus.ask(m.ConversationGet(session=session.session, after=after, limit=1000), take)

    def _forget(self, session: m.Session) -> None:
        detail = "It is erased from the record for good, and not imported again. The agent's own transcript stays."
        request = m.Forget(session=session.session)

        def erased(erasure: m.Erasure) -> None:
            shared = " What it shares with the conversation it was forked from stays until you forget that too."
            self._api.toast(f"Erased the conversation.{shared if erasure.originals else ''}", "success")

        def forget() -> None:
            self._api.bus.ask(request, erased)

        confirm(self._api.window, "Forget this conversation?", detail, "Forget", forget)
