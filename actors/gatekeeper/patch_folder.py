"""Adds to Codex's request about a patch the folder that the patch applies in, which only an earlier hook told."""

from talkak.actors.agents.asking import TOOL_FOLDER
from talkak.actors.agents.signals import reader
from talkak.actors.gatekeeper.hooks.call import HookInvocation
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import TalkakError
from talkak.proto.messages.status import ToolFolderGet

PATIENCE_SECONDS = 1.5  # below that of the hook


async def add_patch_folder(actor: Actor, call: HookInvocation) -> None:
    if (call.event, call.payload.get("tool_name")) != ("PermissionRequest", "apply_patch"):
        return
    (asked,) = reader(call.agent).read_hook(call.payload | {"hook_event_name": call.event}, call.at)
    request = ToolFolderGet(pane=call.pane, session=call.session, tool=asked.tool, subject=asked.text)
    try:
        call.payload[TOOL_FOLDER] = (await actor.call(request, seconds=PATIENCE_SECONDS)).folder
    except TalkakError:
        call.payload[TOOL_FOLDER] = None
