"""Follows summary_runner's cards, to learn which turns ended with a question."""

from talkak.actors.hook_tailer.state.pane_states import PaneStates
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.messages.cards import CardAdded, CardLatest, CardsErased


def follow_questions(actor: Actor, states: PaneStates) -> None:
    async def read() -> None:
        cards = (await actor.call(CardLatest())).cards
        states.set_questions({card.pane: card for card in cards if card.pane and card.kind == "question"})

    def added(card: CardAdded) -> None:
        if card.kind == "question" or card.pane in states.questions or reading.busy:
            reading.wake()

    reading = SyncTask(actor, "reading question cards", read)
    actor.follow(CardAdded, added, reading.wake)
    actor.follow(CardsErased, reading.wake, reading.wake)
