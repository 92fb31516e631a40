"""Opens a recorded session in a pane again."""

from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import Refused
from talkak.proto.messages.record import Resumed, Session
from talkak.proto.messages.status import PaneResumeSession, StatusList


async def resume(actor: Actor, session: Session, any_endpoint: bool) -> Resumed:
    if session.session.startswith("-") or not any(Path(session.transcript + end).is_file() for end in ("", ".zst")):
        raise Refused(f"{session.agent} no longer has this session, so it cannot go on. `talkak show` still prints it.")
    for status in (await actor.call(StatusList())).statuses:
        if status.session == session.session and status.state not in ("shell", "exited"):
            return Resumed(pane=status.pane)
    request = PaneResumeSession(
        **session.model_dump(include=set(PaneResumeSession.model_fields)), any_endpoint=any_endpoint
    )
    return Resumed(pane=(await actor.call(request)).pane)
