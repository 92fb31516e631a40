"""The rules that every record passes on its way into a log, whichever feed made it."""

from talkak.actors.common.masking import mask
from talkak.actors.graph_writer.store.records import LinkRecord, NodeRecord, Record, RejectRecord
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
    changes: dict[str, object]
    if isinstance(record, LinkRecord):
        thing = record.thing
        changes = {"thing": thing and thing.model_copy(update={"label": _line(thing.label, MAX_TITLE // 2)})}
    else:
        changes = {"reason": record.reason and _line(record.reason, MAX_REASON)}
    if isinstance(record, RejectRecord):
        changes["text"] = _line(record.text, MAX_TITLE)
    if isinstance(record, NodeRecord):
        changes |= {"title": _line(record.title, MAX_TITLE), "body": record.body and _cut(record.body, MAX_BODY)}
        evidence = record.evidence
        if evidence.source != "git":
            cited = {name: getattr(evidence, name) for name in ("commit", "path", "command", "outcome")}
            changes["evidence"] = evidence.model_copy(update={k: v and _cut(v, MAX_BODY) for k, v in cited.items()})
    unchanged = all(getattr(record, name) == value for name, value in changes.items())
    return record if unchanged else record.model_copy(update=changes)


def _line(text: str, limit: int) -> str:
    return " ".join(_cut(text, limit).split())


def _cut(text: str, limit: int) -> str:
    # Masked first: the start of a secret may not look like one.
    masked = mask(text[: limit + MAX_BODY])
    return masked if len(masked) <= limit else f"{masked[: limit - 1]}…"
