"""The vendors' histories, and whose each of their sources is."""

from functools import cache

from talkak.actors.agents.history import History, Source
from talkak.actors.agents.manifest import vendors
from talkak.actors.agents.transcript import Header
from talkak.actors.transcript_scanner.store.entries import clean_name


@cache
def histories() -> dict[str, History]:
    """Returns the history of each agent that has one."""
    return {vendor.id: history for vendor in vendors() if (history := vendor.history)}


def header_of(source: Source) -> Header | None:
    """Returns None while the source has not said which folder it belongs to."""
    if not (header := histories()[source.agent].header(source)):
        return None
    return header._replace(session=clean_name(header.session), opened_at=header.opened_at or source.written_at)
