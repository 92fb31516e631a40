"""The messages of the commits that a merge or a pull request makes."""

import re
import textwrap
from typing import NamedTuple

from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import Unavailable
from talkak.proto.messages.cards import Card, CardList
from talkak.proto.messages.tasks import Task

LINE_CHARACTERS = 72
CARD_SECONDS = 2


class Messages(NamedTuple):
    work: str  # of the commit of uncommitted work, and of a squash
    merge: str


async def messages_for(actor: Actor, task: Task, given: str | None = None) -> Messages:
    """`given` is the user's own message."""
    if given:
        return Messages(given, given)
    card = await _last_recap(actor, task)
    words = " ".join(re.split(r"[-_/]+", task.name))
    titled = task.title != task.name
    texts = [*([task.title] if titled else []), *([card.headline, card.body] if card else [])]
    subject, *body = dict.fromkeys(filter(None, (" ".join(t.replace("\0", "").split()) for t in texts))) or [words]
    body = [textwrap.fill(text, LINE_CHARACTERS, break_long_words=False, break_on_hyphens=False) for text in body]
    work = "\n\n".join([subject if titled or card else subject[:1].upper() + subject[1:], *body])
    # Tools that judge messages know a merge commit by git's own subject.
    merge = f"Merge branch '{task.own_branch}' into {task.base}"
    return Messages(work, f"{merge}\n\n{work}" if titled or card else merge)


async def _last_recap(actor: Actor, task: Task) -> Card | None:
    """Only one that the agent wrote: a derived card repeats the start of a reply."""
    if not (task.panes and actor.home.socket(CardList.served_by).exists()):
        return None
    try:
        cards = (await actor.call(CardList(pane=task.panes[0]), seconds=CARD_SECONDS)).cards
    except Unavailable:  # the title is enough
        return None
    return next((card for card in cards if card.kind == "recap" and card.source != "derived"), None)
