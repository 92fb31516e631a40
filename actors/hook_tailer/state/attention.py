"""Why a pane wants the user. Every client reads this answer from the pane's status, and has no rule of its own."""

from talkak.actors.hook_tailer.state.model import PaneModel
from talkak.proto.messages.cards import Card
from talkak.proto.messages.status import Attention


def attention(model: PaneModel, question: Card | None) -> Attention | None:
    """`question` is the pane's newest card, if that card is a question."""
    run = None if model.ended else model.run
    match model.state:
        case "blocked" | "limited" | "failed":
            return model.state
        case _ if model.lost and not run:
            return "lost"
        # A question from before the agent's last work has been answered, even if the next card is not made yet.
        case "done" if run and question and question.session == run.session and question.at >= run.worked_at:
            return "question"
    return "unseen" if model.unseen else None
