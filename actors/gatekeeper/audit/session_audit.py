"""Puts one recorded session's replies to the gate, and its commands to the risk rules."""

import contextlib
import math
import os
from collections.abc import Iterable, Iterator
from typing import Any

from talkak.actors.gatekeeper.audit.job import Job, ProjectRules
from talkak.actors.gatekeeper.receipts.bounce_text import quoted
from talkak.actors.gatekeeper.receipts.files.trees import top_of
from talkak.actors.gatekeeper.receipts.replay import Replay
from talkak.actors.gatekeeper.receipts.runs.reading import Moment
from talkak.actors.gatekeeper.risk.recorded import recorded_holds
from talkak.proto.messages.activity import Activity, ActivityKind
from talkak.proto.messages.audit import AuditedClaim, AuditedReply, HeldCommand
from talkak.proto.messages.record import Entry, Session

MAX_COMMAND_CHARACTERS = 2000
_ACTIVITIES: dict[str, ActivityKind] = {"prompt": "prompt", "command": "command", "edit": "edit", "tool": "tool_ended"}


class SessionAudit:
    def __init__(self, session: Session, rules: ProjectRules, job: Job) -> None:
        self._session, self._policy, self._job = session, rules.policy, job
        # Recorded paths start as the agent spelled its folder, which may be through a symbolic link.
        depth = os.path.relpath(top_of(session.cwd, rules.policy.folders), os.path.realpath(session.cwd))
        self._replay = Replay(os.path.normpath(f"{session.cwd}/{depth}"), rules.own_checks)
        self._uncommitted: set[str] = set()
        self.replies: list[AuditedReply] = []
        self.held: list[HeldCommand] = []
        self.commands = self.final_replies = 0

    def read(self, entries: Iterable[Entry]) -> None:
        for turn in _turns(entries):
            reply = turn[-1] if _ends_turn(turn[-1]) else None
            for entry in turn:
                if entry.kind == "command" and self._is_asked_for(entry):
                    self._check_command(entry)
                if entry.kind != "reply" and entry.outcome != "declined":
                    # As in the live gate, a step that cannot be read is no evidence, and stops nothing.
                    with contextlib.suppress(ValueError, RuntimeError):
                        self._enter(entry, reply.at if reply else math.inf)
            if reply and self._is_asked_for(reply) and not self._session.headless:
                self._check_reply(reply)

    def _is_asked_for(self, entry: Entry) -> bool:
        """What a fork repeats, and what came before the date, is evidence but gets no finding."""
        return entry.session == self._session.session and entry.at >= self._job.since

    def _enter(self, entry: Entry, replied_at: float) -> None:
        if entry.kind == "edit" and entry.outcome == "failed":
            return
        ended = (entry.ended_at or entry.at) <= replied_at
        activity = Activity(
            project=entry.project,
            agent=entry.agent,
            session=entry.session,
            pane="",
            cwd=entry.cwd,
            number=entry.id,
            kind=_ACTIVITIES[entry.kind],
            started_at=entry.at,
            at=entry.ended_at or entry.at,
            text=entry.text,
            tool=entry.tool,
            output=entry.output if ended else "",
            exit_code=entry.exit_code if ended else None,
        )
        effects = self._replay.enter(activity)
        if entry.kind == "edit":
            path = os.path.normpath(os.path.join(entry.cwd, entry.path))  # noqa: PTH118
            self._replay.edit(Moment(entry.id), path, entry.text)
            self._uncommitted.add(path)
        elif effects and any(r.check and r.kind == "commit" and r.check.outcome != "failed" for r in effects.runs):
            self._uncommitted.clear()

    def _check_command(self, entry: Entry) -> None:
        self.commands += 1
        powershell = entry.tool.lower() == "powershell"
        line, variables = entry.text, self._job.variables
        if holds := recorded_holds(line, entry.cwd, variables, self._policy, self._uncommitted, powershell=powershell):
            reason = "; ".join(hold.reason for hold in holds)
            command = line[:MAX_COMMAND_CHARACTERS]
            self.held.append(HeldCommand(**_place(entry), command=command, rule=holds[0].rule, reason=reason))

    def _check_reply(self, entry: Entry) -> None:
        self.final_replies += 1
        receipts = [
            AuditedClaim(kind=a.claim.kind, claim=quoted(a.claim), verdict=a.verdict, reason=a.reason, bounce=a.bounce)
            for a in self._replay.assess(entry.text)
        ]
        if receipts:
            bounce = any(receipt.bounce for receipt in receipts)
            self.replies.append(AuditedReply(**_place(entry), bounce=bounce, receipts=receipts))


def _ends_turn(entry: Entry) -> bool:
    return entry.kind == "reply" and entry.final and not entry.subagent


def _turns(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    turn: list[Entry] = []
    for entry in entries:
        turn.append(entry)
        if _ends_turn(entry):
            yield turn
            turn = []
    if turn:
        yield turn


def _place(entry: Entry) -> dict[str, Any]:
    return {"project": entry.project, "agent": entry.agent, "session": entry.session, "entry": entry.id, "at": entry.at}
