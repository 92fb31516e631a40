"""Puts each turn's changed files under its prompt."""

from collections.abc import Sequence

from talkak.proto.messages.checkpoints import Turn, TurnList, Turns, TurnsChanged
from talkak.proto.messages.record import Entry, Session
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.reader.entries import Message
from talkak.ui.desktop.features.reader.stream import ConversationScroll
from talkak.ui.desktop.features.turns.changed_files import changed_files

SAME_PROMPT_SECONDS = 60  # the hook and the transcript each have their own time for it
COMPARED_CHARACTERS = 40


class PromptTurns:
    def __init__(self, api: FeatureApi, stream: ConversationScroll) -> None:
        self._api, self._stream = api, stream
        self._session: str | None = None
        self._turns: list[Turn] = []
        self._live = api.bus.live(stream, self._question, self._take, on=[TurnsChanged], pace=0.3)

    def show(self, session: Session | None) -> None:
        """Call it whenever the stream has other entries."""
        name = session.session if session and session.pane else None
        if name != self._session:
            self._session, self._turns = name, []
            self._live.refresh()
        self._place()

    def _question(self) -> TurnList | None:
        return TurnList(session=self._session) if self._session else None

    def _take(self, found: Turns) -> None:
        self._turns = found.turns
        self._place()

    def _place(self) -> None:
        for view in self._stream.views:
            if isinstance(view, Message) and view.entry.kind == "prompt" and not view.entry.subagent:
                turn = turn_of(view.entry, self._turns)
                shown = turn if turn and turn.files else None
                if shown != view.turn:
                    view.show_turn(shown, changed_files(self._api, shown.pane, shown) if shown else None)


def turn_of(prompt: Entry, turns: Sequence[Turn]) -> Turn | None:
    """The nearest in time that starts with the same words."""
    words = prompt.text.strip()[:COMPARED_CHARACTERS]
    near = (turn for turn in turns if abs(turn.at - prompt.at) < SAME_PROMPT_SECONDS)
    alike = (turn for turn in near if turn.prompt.strip()[:COMPARED_CHARACTERS] == words)
    return min(alike, key=lambda turn: abs(turn.at - prompt.at), default=None)
