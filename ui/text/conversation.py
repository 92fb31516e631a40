"""A conversation as Markdown, for `talkak show` and the reader's copy buttons."""

import re

from talkak.proto.messages.record import Entry, Session
from talkak.ui.text.moments import minute
from talkak.ui.text.values import counted, one_line


def speaker(entry: Entry) -> str:
    if entry.kind == "prompt":
        return "Task for a subagent" if entry.subagent else "You"
    return f"{entry.agent.title()}{' subagent' if entry.subagent else ''}"


def action(entry: Entry) -> str:
    """What a step that is no message did, in a word or two."""
    named = {"command": "Run", "edit": "Edit", "note": "Note", "decision": "Decision"}
    return named.get(entry.kind) or entry.tool or entry.kind.title()


def ending(entry: Entry) -> str:
    """Empty if all went well."""
    if entry.outcome == "failed":
        return f"exit {entry.exit_code}" if entry.exit_code else "failed"
    return {"declined": "declined", "running": "no result yet"}.get(entry.outcome or "", "")


def session_markdown(session: Session) -> str:
    details = [session.agent, session.cwd, minute(session.started_at), counted(session.prompts, "prompt")]
    fork = [f"forked from {session.parent}"] if session.parent else []
    return f"# {session.title or session.session}\n\n" + one_line(" · ".join([session.session, *details, *fork]))


def entry_markdown(entry: Entry) -> str:
    if entry.kind in ("prompt", "reply"):
        return f"## {speaker(entry)} · {minute(entry.at)}\n\n{entry.text}"
    if entry.kind in ("note", "decision"):
        return "\n".join(f"> {line}" for line in entry.text.splitlines())
    heading = " ".join(filter(None, [f"**{action(entry)}**", entry.path, ending(entry) and f"({ending(entry)})"]))
    language = {"command": "sh", "edit": "diff"}.get(entry.kind, "")
    blocks = [_fenced(text, tongue) for text, tongue in ((entry.text, language), (entry.output, "text")) if text]
    return "\n\n".join([heading, *blocks])


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
