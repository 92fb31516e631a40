from datetime import UTC, datetime

from talkak.proto.messages.usage import UsageGet

LATE = datetime(2026, 3, 1, 18, 10, tzinfo=UTC).timestamp()  # five minutes before midnight in Kathmandu


def test_groups_and_ranges_are_exact(record):
    chat = record.transcript(at=LATE).reply("a", output=1)
    for seconds, output in ((120, 10), (600, 100), (7200, 1000)):
        chat.at = LATE + seconds
        chat.reply("b", output=output, model="small")

    def used(**options):
        return record.ask(UsageGet(project=record.project.id, **options))

    by = used(by=["day", "model", "project"], zone="Asia/Kathmandu").by
    assert {grouping: [(share.label, share.output) for share in shares] for grouping, shares in by.items()} == {
        "day": [("2026-03-01", 11), ("2026-03-02", 1100)],
        "model": [("small", 1110), ("claude-opus", 1)],
        "project": [(record.project.name, 1111)],
    }
    assert used(since=LATE + 60).totals.output == 1110
    assert used(since=LATE + 60, until=LATE + 180).totals.output == 10
    assert used(until=LATE + 700).totals.output == 111
    assert record.talkak.json("usage", "-p", record.project.id, "--until", "2026-03-01")["totals"]["output"] == 1111


def test_a_response_counts_once_with_its_final_figures(record):
    chat = record.transcript()
    for output in (1, 88, 0):
        usage = {"input_tokens": 5, "output_tokens": output}
        chat.append(chat.line("assistant", [], message={"id": chat.session, "model": "m", "usage": usage}))
        totals = record.ask(UsageGet(session=chat.session)).totals
    assert (totals.input, totals.output) == (5, 88)
