"""Looks up the folder that a tool runs in, for a permission request that does not tell it. An earlier hook did."""

from talkak.actors.agents.manifest import vendor
from talkak.actors.gatekeeper.hooks.call import HookInvocation
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import TalkakError
from talkak.proto.messages.status import ToolFolderGet

PATIENCE_SECONDS = 1.5  # below that of the hook


async def with_tool_folder(actor: Actor, call: HookInvocation) -> HookInvocation:
    requests, event = vendor(call.agent).requests, call.event
    if not requests or (subject := requests.subject_to_locate(event)) is None:
        return call
    request = ToolFolderGet(pane=call.pane, session=event.session, tool=event.tool, subject=subject)
    try:
        return call._replace(tool_folder=(await actor.call(request, seconds=PATIENCE_SECONDS)).folder)
    except TalkakError:
        return call
