"""In: the hook spool, each agent's own files, its process and its screen. Out: `pane.state`, `pane.attention`,
`agent.activity` and `agent.session`. Owns hooks.sqlite, conversations.sqlite and the spool.

A spool file is deleted once what it told is stored, along with a note of the file, so a crash doubles nothing.
"""

from talkak.actors.common.masking import mask
from talkak.actors.hook_tailer.service import Service
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.messages import activity, status
from talkak.proto.messages.actor import CatchUp
from talkak.proto.messages.inbox import InboxChanged
from talkak.proto.messages.terminal import TerminalsChanged, TerminalTyped


def start(actor: Actor) -> None:
    service = Service(actor)
    actor.serve(status.StatusList, service.statuses)
    actor.serve(status.PaneExplain, service.explain)
    actor.serve(status.PaneSeen, service.seen)
    actor.serve(status.PaneSend, service.send)
    actor.serve(status.PaneResume, service.resume)
    actor.serve(activity.ActivityList, service.activities)
    actor.serve(activity.PaneSessionList, service.sessions)
    actor.serve(CatchUp, service.catch_up)
    actor.on_check(service.check)

    inbox = SyncTask(actor, "reading the inbox", service.read_inbox)
    actor.follow(InboxChanged, inbox.wake, inbox.wake)
    actor.follow(TerminalsChanged, service.screens.survey.wake, service.screens.survey.wake)
    actor.follow(TerminalTyped, lambda event: service.screens.typed(event.pane), service.screens.review)
    actor.after(1, service.prune)
    actor.after(1, lambda: mask(""))  # loads the rules before the first hook needs them
