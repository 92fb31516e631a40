"""In: file events, `agent.activity`, requests. Out: `checkpoint.taken`, `turn.changed`.

Owns checkpoints.sqlite, and a git store for each project. A file's version is in the store before a row names it. After
a crash, each tree is compared with its last checkpoint, and an undo that was cut short is taken back.
"""

import asyncio

from talkak.actors.checkpoints.comparing import Comparing
from talkak.actors.checkpoints.content.timeline import Timeline
from talkak.actors.checkpoints.content.trees import Trees
from talkak.actors.checkpoints.database import FILE_NAME, MIGRATIONS
from talkak.actors.checkpoints.retention import Retention
from talkak.actors.checkpoints.turns.feed import TurnFeed
from talkak.actors.checkpoints.turns.listing import TurnListing
from talkak.actors.checkpoints.turns.store import TurnStore
from talkak.actors.checkpoints.undo.requests import UndoRequests
from talkak.actors.common.remasking import remask_models
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import open_database
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.proto.messages import checkpoints as m
from talkak.proto.messages.actor import Backlog, CatchUp


def start(actor: Actor) -> None:
    database = open_database(actor.store / FILE_NAME, MIGRATIONS)
    # The default log of 4 MB would be larger than many a checkout.
    database.executescript("PRAGMA wal_autocheckpoint = 64; PRAGMA journal_size_limit = 262144")
    remask_models(actor, "turns", database, {"turns": "prompt"})
    trees, turns = Trees(actor, Timeline(database)), TurnStore(database)
    retention = Retention(actor, trees)

    async def erase(erased: Erased) -> None:
        await asyncio.gather(*(tree.settle() for tree in trees.followed()), return_exceptions=True)
        await feed.catch_up_on_authors()  # or the session's last changes would pass for the user's
        await retention.erase(erased)

    async def catch_up(_: CatchUp) -> Backlog:
        await feed.catch_up_on_authors()
        await retention.tidy_all()
        return Backlog()

    feed = TurnFeed(actor, trees, turns, follow_erasures(actor, erase))
    comparing, listing = Comparing(trees, turns, feed), TurnListing(trees, turns, feed)
    undoing = UndoRequests(actor, trees, turns, listing)

    actor.serve(m.CheckpointTake, comparing.take)
    actor.serve(m.CheckpointCompare, comparing.compare)
    actor.serve(m.CheckpointDiff, comparing.diff)
    actor.serve(m.TurnList, listing.list_turns)
    actor.serve(m.TurnReview, listing.review)
    actor.serve(m.TurnUndo, undoing.undo)
    actor.serve(m.TurnRedo, undoing.redo)
    actor.serve(m.OwnWrites, undoing.note_own_writes)
    actor.serve(CatchUp, catch_up)
    actor.on_check(trees.findings)
