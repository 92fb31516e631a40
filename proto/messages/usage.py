"""Tokens, as the record counts them."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Model, Request

Grouping = Literal["project", "day", "model", "session"]


class Tokens(Model):
    input: int = Field(default=0, description="Without the tokens read from or written to the cache.")
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Share(Tokens):
    key: str = Field(description="A project's id, a day as YYYY-MM-DD, a model, or a session's id.")
    label: str = Field(description="The project's name or the session's title; otherwise the key.")


class Usage(Model):
    totals: Tokens
    by: dict[Grouping, list[Share]] = Field(description="Days are in order; the rest have the most output first.")


class UsageGet(Request[Usage], route="record.usage", actor="transcript_scanner"):
    """Tokens used. Each model response counts once, for the session that it was first made in."""

    project: str | None = None
    agent: str | None = None
    session: str | None = None
    folder: str | None = Field(default=None, description="Only sessions that started in or below it.")
    since: float | None = None
    until: float | None = None
    by: list[Grouping] = []
    zone: str | None = Field(default=None, description="The IANA time zone of days. By default the machine's.")
