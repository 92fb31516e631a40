import sqlite3
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.transcript_scanner.pulse.days import Days
from talkak.actors.transcript_scanner.pulse.figures import pulse, sessions_behind
from talkak.actors.transcript_scanner.store.schema import SCHEMA
from talkak.proto.errors import Invalid
from talkak.proto.messages.commits import Change, CommitCounts
from talkak.proto.messages.pulse import PulseRange
from talkak.proto.messages.workspace import Project
from talkak.ui.text.pulse import MEASURES

PROJECTS = [Project(id=name, name=name, folders=["/"]) for name in ("shop", "blog", "quiet")]
ZONES = ["UTC", "Asia/Kathmandu", "America/New_York", "Australia/Lord_Howe", "America/Santiago"]


def utc(day, hour):
    return int(datetime(2026, 3, day, hour, tzinfo=ZoneInfo("UTC")).timestamp())


def days(zone):
    return Days(PulseRange(days=3, last_day=date(2026, 3, 9), zone=zone))


@pytest.fixture
def record():
    database = sqlite3.connect(":memory:")
    database.executescript(SCHEMA)

    def insert(table, **row):
        columns = [column[1] for column in database.execute(f"PRAGMA table_info({table})")]
        database.execute(
            f"INSERT INTO {table} VALUES ({','.join('?' * len(columns))})", [row.get(c, 0) for c in columns]
        )

    for number, (name, project) in enumerate([("a", "shop"), ("b", "shop"), ("c", "blog"), ("d", "removed")], 1):
        insert("sessions", id=number, name=name, project=project, agent="claude", title=name.upper())
    insert("entry_sums", session=1, at=utc(7, 16), prompts=2, commands=4, looks=1, reads=2, edits=1, tools=1, failed=3)
    insert("entry_sums", session=2, at=utc(7, 10), prompts=2, edits=2, waits=1)
    insert("entry_sums", session=3, at=utc(9, 1), prompts=1)
    insert("entry_sums", session=3, at=utc(1, 1), prompts=100)
    insert("entry_sums", session=4, at=utc(8, 1), prompts=100)
    insert("token_sums", session=1, at=utc(7, 16), model="x", output=300, input=9)
    insert("token_sums", session=2, at=utc(7, 10), model="x", output=1200)
    return database


def test_the_six_figures_and_their_days_follow_the_time_zone(record):
    commits = CommitCounts(counts={"shop": [(utc(7, 10), 3), (utc(1, 1), 50)]})
    found = pulse(record, days("UTC"), PROJECTS, commits, [])
    shop, blog, quiet = found.projects
    assert [measure.text(shop.total) for measure in MEASURES.values()] == ["1.5k", "1", "2.5", "50%", "4", "0.75"]
    assert [measure.text(quiet.total) for measure in MEASURES.values()] == ["0", "0", "–", "–", "0", "–"]
    assert (blog.total.prompts, found.total.prompts, found.total.active_days) == (1, 5, 2)
    seoul = pulse(record, days("Asia/Seoul"), PROJECTS, commits, []).projects[0]
    assert ([day.output_tokens for day in seoul.days], seoul.total.active_days) == ([1200, 300, 0], 2)


def test_the_sessions_behind_a_figure_are_those_that_add_to_it(record):
    made = [Change(project="shop", node_id="n", commit="f", title="", at=utc(7, 10), session="b", own=True)]

    def behind(figure, limit=9):
        found = sessions_behind(record, days("UTC"), PROJECTS, made, figure, limit)
        return "".join(session.title for session in found.sessions), found.count

    assert [behind("effort"), behind("friction", 1), behind("shipped")] == [("BA", 2), ("A", 2), ("BAC", 3)]


@given(st.sampled_from(ZONES), st.integers(0, 365 * 96 - 1))
def test_every_moment_falls_on_its_own_day_across_clock_changes(zone, quarter):
    year = Days(PulseRange(days=366, last_day=date(2026, 12, 31), zone=zone))
    at = year.since + 900 * quarter
    (index,) = sqlite3.connect(":memory:").execute(f"SELECT {year.index_sql(str(at))}").fetchone()
    assert year.dates[index] == year.dates[year.index(at)] == datetime.fromtimestamp(at, ZoneInfo(zone)).date()


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../etc", "Asia"])
def test_an_unknown_zone_is_named(zone):
    with pytest.raises(Invalid, match="no time zone"):
        days(zone)
