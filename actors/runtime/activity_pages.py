"""What agents did, as pages for `follow_cursor`."""

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, numbered_page
from talkak.proto.messages.activity import Activity, ActivityKind, ActivityList

PAGE = 100  # the reader's loop serves nothing else while it takes in a page


async def activity_page(actor: Actor, kinds: list[ActivityKind], after: Cursor) -> Page[Activity]:
    found = (await actor.call(ActivityList(after=after.number, kinds=kinds, limit=PAGE))).activities
    return numbered_page(found, lambda activity: activity.number)
