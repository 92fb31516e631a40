"""Lists and tables that describe how something works, and so report nothing."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

_ROW = re.compile(r"\s*(?:[-*+•] |\d+[.)] |\|)")
_NUMBERED = re.compile(r"\s*\d+[.)] ")
# A value, and then what it stands for.
_LEGEND_ROW = re.compile(
    r"(?i)\W*(?:(?:exit |code |status )*\d{1,3}|green|red|amber|yellow|orange|gr[ae]y|blue|true|false|null|none"
    r"|pass(?:ed)?|fail(?:ed|ure)?|success|error)"
    r"[`*\"]* ?(?:[:|=→—–]| - )[^|]*\|?\s*"
)
_BAD_OUTCOME = re.compile(r"(?i)fail|error|skip|broke")
# A report has a deed, a speaker, a tick or a count.
_REPORTS = re.compile(
    r"(?im)^\W*(?:\d+[.)] \W*)?(?:\w+ed|ran|made|wrote|built)\b|\b(?:i|we|now)\b|[✅✓✔]|\d+ (?:tests|pass)"
)
_ANNOUNCES_RESULTS = re.compile(r"(?i)summary|verif|valid|result|status|change|done|check|test|[가-힣]")


def without_descriptions(lines: Sequence[str]) -> Iterator[str]:
    lead = ""
    for is_list, group in groupby(filter(str.strip, lines), lambda line: bool(_ROW.match(line))):
        rows = list(group)
        if not (is_list and (_is_legend(rows) or _is_procedure(lead, rows))):
            yield from rows
        else:
            yield "- @code"  # still a list, so that the lead-in above it ends here
        lead = rows[-1]


def _is_legend(rows: Sequence[str]) -> bool:
    """As a table of exit codes, which gives the meaning of a bad outcome beside that of a good one."""
    entries = [row for row in rows if _LEGEND_ROW.fullmatch(row)]
    return len(entries) > 1 and any(_BAD_OUTCOME.search(entry) for entry in entries)


def _is_procedure(lead: str, rows: Sequence[str]) -> bool:
    """Numbered steps in the present tense, under a lead-in that announces no results."""
    if len(rows) < 3 or not all(map(_NUMBERED.match, rows)) or not lead.rstrip("* ").endswith(":"):
        return False
    return not _ANNOUNCES_RESULTS.search(lead) and not _REPORTS.search("\n".join([lead, *rows]))
