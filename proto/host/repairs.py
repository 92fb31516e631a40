"""The report that a repair leaves beside the damaged copy of a database."""

from pathlib import Path

from talkak.proto.host.stores import damaged_copies
from talkak.proto.message import Model


class TableDamage(Model):
    table: str
    saved: int
    lost: int | None  # None if no sound index tells how many rows there were
    source: str = ""  # what its rows are read again from, if anything

    def __str__(self) -> str:
        lost = "an unknown number" if self.lost is None else f"{self.lost:,}"
        again = f" (read again from {self.source})" if self.source else ""
        return f"{self.table}: {self.saved:,} saved, {lost} lost{again}"


class Repair(Model):
    losses: list[TableDamage]

    def __str__(self) -> str:
        if not self.losses:
            return "Repaired, and no row was lost."
        return f"Repaired, but not all rows could be read. Rows of {'; of '.join(map(str, self.losses))}."


def report_path(damaged_copy: Path) -> Path:
    return damaged_copy.with_name(f"{damaged_copy.name}.report")


def read_report(damaged_copy: Path) -> Repair | None:
    """None if the copy was set aside with no salvage."""
    try:
        return Repair.model_validate_json(report_path(damaged_copy).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def lost_rows(database: Path) -> bool:
    """True if a damaged copy is kept that may hold rows which the database lacks."""
    reports = map(read_report, damaged_copies(database.parent, database.name))
    return any(report is None or report.losses for report in reports)
