"""In: hooks that wait for an answer, on a socket of their own, and the user's answers. Out: `inbox.*`.

Owns inbox.sqlite, the hook program and its rules. A decision is stored before its hook hears it. After a crash the
hooks call again under the same ids, and while the gatekeeper is down they apply the rules by themselves.
"""

import os
from collections.abc import Iterator

from talkak.actors.agents.gate import gate_program
from talkak.actors.gatekeeper.audit import service as audit
from talkak.actors.gatekeeper.hooks import turn_hooks
from talkak.actors.gatekeeper.hooks.install import hook_socket, install
from talkak.actors.gatekeeper.hooks.listener import WaitingHook, listen
from talkak.actors.gatekeeper.hooks.tool_folder import with_tool_folder
from talkak.actors.gatekeeper.inbox.admit import Admission
from talkak.actors.gatekeeper.inbox.answering import Answering
from talkak.actors.gatekeeper.inbox.open_items import OpenItems
from talkak.actors.gatekeeper.inbox.pane_answers import PaneAnswerWatch
from talkak.actors.gatekeeper.inbox.store import InboxStore
from talkak.actors.gatekeeper.receipts import service as receipts
from talkak.actors.gatekeeper.risk.project_policies import ProjectPolicies
from talkak.actors.runtime.actor import Actor
from talkak.proto.messages import inbox as m
from talkak.proto.messages.actor import Backlog, CatchUp, Finding

STRAGGLER_SECONDS = 3


def start(actor: Actor) -> None:
    install(actor.home)
    projects, store = ProjectPolicies(actor), InboxStore(actor)
    inbox = OpenItems(actor, store)
    pane_answers = PaneAnswerWatch(actor, inbox)
    admission, answering = Admission(actor, projects, inbox, store, pane_answers), Answering(actor, inbox, pane_answers)
    stop_gate = receipts.start(actor, projects.workspace)
    audit.start(actor, projects)

    async def answer_hook(hook: WaitingHook) -> None:
        call = hook.call
        if call.event.kind == "session_start":
            hook.send(call.say(await turn_hooks.session_context(actor, call, projects.of(call))))
        elif call.event.kind == "turn_end":
            reply = await turn_hooks.check_reply(actor, stop_gate, call, projects.of(call))
            hook.send(call.say(reply))
            if reply.kind == "finish":
                admission.note(call)
        else:
            hook.call = await with_tool_folder(actor, call)
            await admission.take(hook)

    async def catch_up(_: CatchUp) -> Backlog:
        await admission.read_missed()
        if store.recording.busy:
            await store.recording.finish()
        return Backlog()

    actor.serve(m.InboxList, lambda _: m.Inbox(items=inbox.items()))
    actor.serve(m.InboxGet, lambda request: inbox.waiting(request.id).item)
    actor.serve(m.InboxHistory, lambda request: m.Decisions(decisions=store.latest(request.limit)))
    actor.serve(m.InboxApprove, answering.approve)
    actor.serve(m.InboxDeny, answering.deny)
    actor.serve(m.InboxAnswer, answering.answer)
    actor.serve(CatchUp, catch_up)
    actor.on_check(lambda: _findings(actor, projects, admission))

    listen(actor, answer_hook)
    pane_answers.wake_all()
    actor.run(admission.read_missed)
    # A hook that found the socket closed just now leaves its request a moment later.
    actor.after(STRAGGLER_SECONDS, admission.read_missed)


def _findings(actor: Actor, projects: ProjectPolicies, admission: Admission) -> Iterator[Finding]:
    if admission.dropped_some:
        detail = "Too many requests came while Talkak was down, and the oldest were dropped."
        yield Finding(subject="missed requests", level="warning", detail=detail, remedy="Answer those in their panes.")
    if not os.access(gate_program(actor.home), os.X_OK) or not hook_socket(actor.home).exists():
        detail = f"{gate_program(actor.home)} cannot be run, or its socket is gone."
        remedy = "Run `talkak restart gatekeeper`. The data folder must allow programs to run (no `noexec`)."
        yield Finding(subject="approvals", level="error", detail=detail, remedy=remedy)
    elif fault := projects.rulebook().fault:
        yield Finding(subject="approvals", level="warning", detail=f"The earlier rules still apply. {fault}")
    else:
        yield Finding(subject="approvals", level="ok", detail="Risky commands wait for approval.")
