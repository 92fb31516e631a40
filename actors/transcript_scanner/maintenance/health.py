"""The record's part of `talkak doctor`."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from talkak.proto.host.repairs import lost_rows
from talkak.proto.messages.actor import Finding


def findings(database: sqlite3.Connection, record: Path) -> Iterator[Finding]:
    sessions, entries = database.execute("SELECT count(*), total(entries) FROM sessions WHERE agent != ''").fetchone()
    detail = f"Sessions: {sessions:,}. Entries: {entries:,.0f}."
    if lost_rows(record):
        yield Finding(subject="record", level="warning", detail=f"{detail} Some may have been lost to damage.")
    else:
        yield Finding(subject="record", level="ok", detail=detail)
    reasons = database.execute(
        "SELECT reason, sum(lines), count(*), max(path) FROM skipped GROUP BY reason ORDER BY 2 DESC LIMIT 20"
    )
    for reason, lines, files, path in reasons.fetchall():
        where = os.fsencode(path).decode(errors="replace") + (f" and {files - 1:,} more" if files > 1 else "")
        yield Finding(
            subject="transcripts",
            level="warning",
            detail=f"Skipped {lines:,} line{'' if lines == 1 else 's'}: {reason}. In {where}.",
            remedy="The lines around them are in the record. Each upgrade of Talkak reads them again.",
        )
