"""Turns signals into the activity log and the list of sessions."""

from talkak.actors.agents.signals import Signal, Start
from talkak.actors.common.masking import mask
from talkak.actors.hook_tailer.store import HookStore
from talkak.proto.message import Event
from talkak.proto.messages.activity import Activity, ActivityKind, ActivitySeen, PaneSession, PaneSessionSeen

OUTPUT_HEAD, OUTPUT_TAIL = 2000, 6000
TEXT_HEAD, TEXT_TAIL = 32_000, 96_000

_KINDS: dict[str, ActivityKind] = {
    "prompt": "prompt",
    "tool_started": "tool_started",
    "stop": "reply",
    "interrupted": "interrupted",
    "session_ended": "session_ended",
}


def record(store: HookStore, pane: str, project: str, start: Start, signal: Signal) -> list[Event]:
    """Stores a signal whose text is masked already. Returns the events to publish once the write is durable."""
    if not signal.session:
        return []
    events: list[Event] = []
    owner = {"pane": pane, "project": project, "agent": start.agent, "session": signal.session}
    common = owner | {"at": signal.at, "cwd": signal.cwd, "headless": start.headless}
    if signal.transcript and signal.kind in ("session", "prompt"):
        named = PaneSession.model_validate(common | {"transcript": signal.transcript})
        if session := store.add_session(named):
            events.append(PaneSessionSeen(**vars(session)))
    kind = signal.effect if signal.kind == "tool_ended" else _KINDS.get(signal.kind)
    if not kind or (kind == "prompt" and not signal.by_user) or (kind == "interrupted" and not signal.hooked):
        return events
    fields = common | {
        "kind": kind,
        "subagent": signal.subagent,
        "text": _cut(signal.text, TEXT_HEAD, TEXT_TAIL),
        "tool": signal.tool,
        "tool_id": signal.tool_id,
        "paths": signal.paths,
        "output": _cut(mask(signal.output), OUTPUT_HEAD, OUTPUT_TAIL) if signal.output else "",
        "exit_code": signal.exit_code,
    }
    if signal.kind == "tool_ended" and (began := store.tool_start(signal.session, signal.tool_id)):
        # A command may change the agent's folder, so where it started is in the first hook, unless it had its own.
        cwd = signal.workdir or began.cwd
        fields |= {"started_at": began.at, "text": fields["text"] or began.text, "cwd": cwd}
    if activity := store.add_activity(Activity.model_validate(fields)):
        events.append(ActivitySeen(**vars(activity)))
    return events


def _cut(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail else f"{text[:head]}\n[…]\n{text[-tail:]}"
