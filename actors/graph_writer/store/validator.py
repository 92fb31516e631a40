"""The rules that every record passes on its way into a log, whichever feed made it."""

from talkak.actors.common.masking import mask, mask_command
from talkak.actors.graph_writer.store.records import LinkRecord, MarkRecord, NodeRecord, Record, RejectRecord
from talkak.proto.errors import Refused

MAX_TITLE, MAX_BODY, MAX_REASON = 300, 8000, 1000
CHANGE_IS_GITS = "A `change` comes from git alone. Commit the work, or choose another node type."


def check(record: Record) -> None:
    """Raise `Refused` if no graph may hold it."""
    if not isinstance(record, NodeRecord):
        return
    evidence = record.evidence
    if record.node_type == "change" and not (evidence.source in ("git", "user") and evidence.repo and evidence.commit):
        raise Refused(CHANGE_IS_GITS)
    resolved = evidence.repo or evidence.digest or evidence.outcome
    if record.provenance == "confirmed" and evidence.source != "user" and not resolved:
        raise Refused("Only evidence that Talkak resolved makes a node `confirmed`.")


def admitted(record: Record) -> Record:
    """The record as it is stored: checked, masked and within the limits."""
    check(record)
    if isinstance(record, LinkRecord):
        thing = record.thing and record.thing.model_copy(update={"label": _line(record.thing.label, MAX_TITLE // 2)})
        return record.model_copy(update={"thing": thing}) if thing else record
    reason = record.reason and _line(record.reason, MAX_REASON)
    if isinstance(record, RejectRecord):
        return record.model_copy(update={"reason": reason, "text": _line(record.text, MAX_TITLE)})
    if isinstance(record, MarkRecord):
        return record.model_copy(update={"reason": reason})
    title, body, evidence = _line(record.title, MAX_TITLE), record.body and _cut(record.body, MAX_BODY), record.evidence
    if evidence.source != "git":
        cited = {name: getattr(evidence, name) for name in ("commit", "path", "command", "outcome")}
        masked = {name: text and _cut(text, MAX_BODY, name == "command") for name, text in cited.items()}
        evidence = evidence.model_copy(update=masked)
    elif (title, body, reason) == (record.title, record.body, record.reason):
        return record
    return record.model_copy(update={"title": title, "body": body, "reason": reason, "evidence": evidence})


def _line(text: str, limit: int) -> str:
    return " ".join(_cut(text, limit).split())


def _cut(text: str, limit: int, is_command: bool = False) -> str:
    # Masked first: the start of a secret may not look like one.
    masked = (mask_command if is_command else mask)(text[: limit + MAX_BODY])
    return masked if len(masked) <= limit else f"{masked[: limit - 1]}…"
