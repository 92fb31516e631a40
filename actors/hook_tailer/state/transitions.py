"""The state machine: a pane's model and one signal give its next model. It has no clock and does no I/O.

Hooks say what an agent does and how a turn ended. They cannot say that it has stopped: Stop may be bounced, another
prompt may be queued, and an interrupt may fire nothing. So where the agent reports on itself, that decides when work
ends and when a dialog is open, and hooks decide alone only where it does not.

`_apply` changes the model, and `_state` reads the state off it. This table gives the result, and a test plays each row.
"Hooks" is an agent that is known by its hooks alone, and "reports" one that also tells when it is busy and idle.

| Agent   | From     | Signals                   | To       | Note                                                   |
|---------|----------|---------------------------|----------|--------------------------------------------------------|
| any     | shell    | launched                  | shell    | It is starting.                                        |
| any     | shell    | launched dialog           | blocked  | A start-up dialog, such as a folder's trust.           |
| any     | shell    | launched session          | idle     |                                                        |
| any     | idle     | prompt                    | thinking | The same from done, limited and failed.                |
| any     | idle     | compacting                | thinking |                                                        |
| reports | idle     | busy                      | thinking |                                                        |
| any     | thinking | tool_started              | tool     |                                                        |
| any     | tool     | tool_ended                | thinking |                                                        |
| any     | tool     | held                      | blocked  | The gatekeeper holds the command.                      |
| hooks   | tool     | asked                     | blocked  |                                                        |
| reports | tool     | asked                     | tool     | Another hook may answer before a dialog opens.         |
| any     | tool     | dialog                    | blocked  |                                                        |
| reports | blocked  | ready                     | tool     | The dialog has closed, so the tool was allowed.        |
| reports | blocked  | interrupted ready         | blocked  | The tool was refused, and must not show as running.    |
| reports | blocked  | interrupted ready idle    | idle     |                                                        |
| hooks   | thinking | stop                      | done     |                                                        |
| reports | thinking | stop                      | thinking | Another hook may still send the agent back.            |
| reports | thinking | stop idle                 | done     |                                                        |
| any     | thinking | question stop idle        | blocked  | The turn ended with a question.                        |
| any     | thinking | interrupted idle          | idle     |                                                        |
| any     | thinking | limited idle              | limited  |                                                        |
| any     | thinking | failed idle               | failed   |                                                        |
| reports | thinking | idle                      | thinking | The hook that tells why may be on its way.             |
| reports | thinking | idle settled              | idle     | No hook came: an interrupt.                            |
| any     | thinking | suspended                 | shell    |                                                        |
| any     | thinking | suspended continued       | thinking |                                                        |
| any     | thinking | gone                      | shell    | From any state. The conversation can then be resumed.  |
| any     | thinking | terminal                  | exited   | From any state: the pane's own program has ended.      |
"""

from copy import copy

from talkak.actors.agents.manifest import vendor
from talkak.actors.agents.signals import Signal
from talkak.actors.hook_tailer.state.model import AgentProcess, PaneModel, ResumableConversation
from talkak.proto.messages.status import State

HISTORY_LENGTH = 20
DETAIL_CHARACTERS = 200
WORKING: tuple[State, ...] = ("thinking", "tool")


def step(before: PaneModel, signal: Signal) -> PaneModel:
    model = copy(before)
    model.run = copy(before.run)
    _apply(model, signal)
    if model == before:
        return before
    run = model.run
    if not (run and run.settling and not model.ended):
        model.state, model.detail = _state(model)
    if model.state != before.state:
        model.since, model.signal = signal.at, signal.source
        if run and run.outcome and run.outcome[0] == model.state and run.outcome_source != signal.source:
            model.signal = f"{run.outcome_source}, and {signal.source}"
        _announce(model)
    if signal.kind != "seen":
        # One report can be several signals, and is one line.
        earlier = [line for line in model.history if line[:2] != (signal.at, signal.source)]
        model.history = (*earlier[1 - HISTORY_LENGTH :], (signal.at, signal.source, model.state))
    return model


def _state(model: PaneModel) -> tuple[State, str]:
    run = model.run
    offer = f"{model.last.start.agent} can be resumed" if model.last and model.lost else ""
    if model.ended:
        return "exited", "; ".join(filter(None, (model.ended, offer)))
    if not run:
        return "shell", offer
    if run.suspended:
        return "shell", f"{run.start.agent} is suspended"
    tool = next((label for label, _ in reversed(run.tools.values())), "")
    if model.held:
        return "blocked", model.held
    if run.dialog or (run.asked and not run.shows_dialogs):
        return "blocked", run.asked or tool or run.dialog
    if tool:
        return "tool", tool
    if run.subagents or run.working:
        return "thinking", "compacting" if run.compacting else "subagents are working" if run.subagents else ""
    if not run.ready:
        return "shell", f"{run.start.agent} is starting"
    return run.outcome or ("idle", "")


def _announce(model: PaneModel) -> None:
    run = model.run
    if model.state in WORKING:
        model.unseen = False
    elif model.state == "exited" or (run and model.state == "blocked" and (run.owed or not run.ready)):
        model.announcements += 1
    elif run and run.owed and model.state != "shell":
        run.owed = False
        if model.state != "idle":
            model.unseen, model.announcements = True, model.announcements + 1


def _apply(model: PaneModel, signal: Signal) -> None:
    run = model.run
    match signal.kind:
        case "terminal":
            model.ended = signal.text
        case "held":
            model.held = _one_line(signal.text)
        case "seen":
            model.unseen = False
        case "launched" if signal.start:
            model.run = AgentProcess(
                signal.start, signal.at, signal.session, cwd=signal.start.cwd, unhooked=signal.text
            )
            model.run.working = model.run.ready = signal.start.headless
            model.ended, model.unseen, model.launches = "", False, model.launches + 1
        case "gone" if run:
            model.run, model.held = None, ""
            model.unseen = run.owed and not run.quit and not run.start.headless  # it died at work
            if model.last and model.last.start == run.start:
                model.lost = not run.quit
        case _ if run:
            _apply_to_run(run, signal)
            if not run.start.headless and run.session and signal.kind in ("session", "prompt", "busy", "stop"):
                _remember(model, run, run.session, signal)


def _remember(model: PaneModel, run: AgentProcess, session: str, signal: Signal) -> None:
    """A conversation can be resumed once something was said in it."""
    known = model.last and model.last.session == session
    said = known or signal.resumed or signal.kind in ("prompt", "stop") or (signal.kind == "busy" and not run.hooked)
    model.last, model.lost = ResumableConversation(run.start, session, run.cwd) if said else None, False


def _apply_to_run(run: AgentProcess, signal: Signal) -> None:
    if signal.hooked:
        run.hooked, run.unhooked = True, ""
    match signal.kind:
        case "session":
            _enter_session(run, signal)
        case "session_ended" if signal.session == run.session:
            run.quit = signal.by_user
        case "unhooked" if not run.hooked:
            run.unhooked = run.unhooked or signal.text
        case "suspended" | "continued":
            run.suspended = signal.kind == "suspended"
        case "dialog":
            run.dialog, run.shows_dialogs, run.settling = _one_line(signal.text) or "a dialog", True, False
        case "ready" if run.working and run.dialog and run.outcome == ("idle", ""):
            pass  # the dialog was refused, and `_rest` closes it once the agent is idle
        case "ready":
            run.asked = "" if run.dialog else run.asked
            run.dialog, run.shows_dialogs, run.ready = "", True, True
        case "asked":
            run.asked = _label(run, signal)
        case "question":
            run.question = _one_line(signal.text) or "a question"
        case "tool_ended":
            run.tools = {key: tool for key, tool in run.tools.items() if key != signal.tool_id}
            run.asked = "" if run.asked == _label(run, signal) else run.asked
        case "tools_ended":
            _end_tools(run, signal.subagent)
        case _ if signal.subagent:
            _apply_to_subagent(run, signal, signal.subagent)
        case _:
            _apply_to_turn(run, signal)


def _enter_session(run: AgentProcess, signal: Signal) -> None:
    changed = signal.session != run.session
    if changed or signal.hooked or not run.transcript:
        run.transcript = signal.transcript
    if signal.cwd and not run.located:
        run.cwd, run.located = signal.cwd, True
    if changed:
        run.session, run.outcome, run.question, run.subagents, run.owed = signal.session, None, "", (), run.working
    if signal.hooked and not run.ready:
        run.ready, run.dialog = True, ""
    run.quit = False


def _apply_to_subagent(run: AgentProcess, signal: Signal, subagent: str) -> None:
    others = tuple(other for other in run.subagents if other != subagent)
    match signal.kind:
        case "subagent_started":
            run.subagents = (*others, subagent)
        case "subagent_ended" | "interrupted":
            run.subagents = others
            _end_tools(run, subagent)
        # An agent also has hidden helpers, which are no work of the user's.
        case "tool_started" if run.working or subagent in run.subagents:
            run.tools = run.tools | {signal.tool_id: (_label(run, signal), subagent)}


def _apply_to_turn(run: AgentProcess, signal: Signal) -> None:
    run.reports |= signal.kind in ("busy", "idle")
    # Hooks come in order. What the agent's own files say may be from before the last of them.
    if signal.at < run.worked_at and not signal.hooked:
        return
    match signal.kind:
        case "busy" if signal.at <= run.outcome_at:
            return
        case "prompt" | "busy" | "tool_started" | "compacting":
            _work(run, signal)
        case "stop" | "interrupted" | "limited" | "failed":
            _end_turn(run, signal)
        case "idle":
            run.ready |= run.hooked
            run.subagents = run.subagents if signal.subagents is None else signal.subagents
            if run.working and not run.outcome and not run.hooked:
                run.outcome, run.outcome_source = ("done", ""), signal.source
            run.queued = signal.queued or run.delegated
            run.idle_at = 0 if run.queued else signal.at
            run.settling = run.working and (run.queued or not run.outcome)
            if not run.settling:
                _rest(run)
        case "settled" if run.settling:
            _rest(run)


def _work(run: AgentProcess, signal: Signal) -> None:
    if run.outcome:
        _end_tools(run, None)
    run.turns += signal.kind == "prompt" or not run.working
    run.working = run.ready = run.owed = True
    run.settling, run.outcome, run.worked_at = False, None, signal.at
    run.compacting = signal.kind == "compacting"
    run.idle_at = run.idle_at if signal.hooked else 0
    if signal.kind == "tool_started":
        run.tools = run.tools | {signal.tool_id: (_label(run, signal), "")}
    elif signal.kind == "prompt":
        run.question = ""


def _end_turn(run: AgentProcess, signal: Signal) -> None:
    if signal.kind == "stop":
        run.outcome = ("blocked", run.question) if run.question else ("done", "")
        run.background = signal.background
    elif signal.kind in ("limited", "failed"):
        run.outcome, run.owed = (signal.kind, _one_line(signal.text)), True
    else:
        run.outcome, run.question = ("idle", ""), ""
    run.outcome_at, run.outcome_source, run.delegated = signal.at, signal.source, bool(signal.subagents)
    run.subagents = run.subagents if signal.subagents is None else signal.subagents
    # After an interrupt the state stands until the agent is idle, and does not pass through `thinking`.
    if signal.kind != "interrupted":
        _end_tools(run, None)
    # Behind a backlog, a turn's hooks can be read after the agent's own report of its end, and no other will come.
    if (run.settling and not run.queued) or not run.reports or signal.at < run.idle_at:
        _rest(run)


def _rest(run: AgentProcess) -> None:
    if run.working and run.outcome == ("idle", ""):
        run.dialog = ""
    run.working = run.settling = run.compacting = False
    run.tools = {key: tool for key, tool in run.tools.items() if tool[1] in run.subagents}
    run.asked = run.asked if run.tools else ""


def _end_tools(run: AgentProcess, owner: str | None) -> None:
    run.tools = {key: tool for key, tool in run.tools.items() if tool[1] != (owner or "")}
    run.asked = run.asked if run.tools else ""


def _label(run: AgentProcess, signal: Signal) -> str:
    tool = vendor(run.start.agent).tool_words.get(signal.tool, signal.tool)
    return _one_line(f"{tool}: {signal.text}" if signal.text else tool or "a tool")


def _one_line(text: str) -> str:
    return " ".join(text[: 4 * DETAIL_CHARACTERS].split())[:DETAIL_CHARACTERS]
