"""Reads a `Job` from standard input, asks the record for one session after another, and prints an `Audit`."""

import os
import sys
from collections.abc import Iterator

from talkak.actors.gatekeeper.audit.job import Job
from talkak.actors.gatekeeper.audit.session_audit import SessionAudit
from talkak.proto.client import Client
from talkak.proto.errors import NotFound, TalkakError
from talkak.proto.messages.audit import Audit, AuditedReply, HeldCommand
from talkak.proto.messages.record import ConversationGet, Entry, EntryKind, Session, SessionList

SESSIONS_AT_ONCE = 20_000
_KINDS: list[EntryKind] = ["prompt", "reply", "command", "edit", "tool"]


def run(client: Client, job: Job) -> Audit:
    replies, held = list[AuditedReply](), list[HeldCommand]()
    sessions = commands = final_replies = 0
    for project, rules in job.projects.items():
        listing = SessionList(project=project, since=job.since, limit=SESSIONS_AT_ONCE)
        for session in client.call(listing).sessions:
            audit = SessionAudit(session, rules, job)
            try:
                audit.read(_entries(client, session))
            except NotFound:  # it was forgotten meanwhile
                continue
            replies += audit.replies
            held += audit.held
            sessions += 1
            commands += audit.commands
            final_replies += audit.final_replies
    replies.sort(key=lambda reply: reply.at)
    held.sort(key=lambda command: command.at)
    return Audit(sessions=sessions, commands=commands, final_replies=final_replies, replies=replies, held=held)


def _entries(client: Client, session: Session) -> Iterator[Entry]:
    after = None
    while True:
        page = client.call(ConversationGet(session=session.session, after=after, kinds=_KINDS, limit=5000))
        yield from page.entries
        if not page.later or not page.entries:
            return
        after = page.entries[-1].id


def main() -> None:
    os.nice(5)  # hooks and panes come first
    job = Job.model_validate_json(sys.stdin.buffer.read())
    try:
        with Client(job.home) as client:
            sys.stdout.buffer.write(run(client, job).model_dump_json().encode())
    except TalkakError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
