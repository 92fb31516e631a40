"""Finds tests that a change deletes or switches off."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from talkak.proto.messages.tasks import ChangedFile

_TEST_PATH = re.compile(
    r"(^|/)(test_[^/]*\.py|[^/]*_(test|spec)\.\w+|[^/]*\.(test|spec)\.\w+|[^/]*Tests?\.(java|kt|cs|swift))$"
    r"|(^|/)(__tests__/.*\.[jt]sx?|tests/[^/]*\.rs)$"
)
_DEFINITION = re.compile(
    r"""^[ \t]*(?:
        (?:async[ ]+)?def[ ]+(test\w*)
      | func[ ]+(Test\w+)
      | [xf]?(?:it|test)(?:\.\w+)*[ (]+(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`)
      | (?:\#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b)[^{]{0,300}?(?:fn|void|fun)[ ]+(\w+)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_SKIP = re.compile(
    r"""^[ \t]*(?:
        (?:@|pytestmark[ ]*=[ \[]*)(?:\w+\.)*(?:skip\w*|xfail|expectedFailure|Disabled\w*|Ignore)\b
      | (?:pytest\.(?:skip|xfail)|self\.skipTest|[tb]\.Skip\w*|this\.skip)\(
      | raise[ ]+(?:unittest\.)?SkipTest
      | (?:it|test|describe|suite)\.(?:skip\w*|todo|only|fixme)\b
      | (?:xit|xtest|xdescribe|fdescribe)[ (]+["'`]
      | \#\[ignore\b
    ).*""",
    re.MULTILINE | re.VERBOSE,
)
MAX_NAMED = 20


def with_warnings(files: Sequence[ChangedFile]) -> list[ChangedFile]:
    sides = [(_side(file.diff, "+"), _side(file.diff, "-")) for file in files]
    # A test that moved to another file is not lost.
    arrived = Counter[str]()
    for before, after in sides:
        arrived += _names(after) - _names(before)
    return [
        file.model_copy(update={"warnings": list(_warnings(file, before, after, arrived))[:MAX_NAMED]})
        for file, (before, after) in zip(files, sides, strict=True)
    ]


def _warnings(file: ChangedFile, before: str, after: str, arrived: Counter[str]) -> Iterator[str]:
    known = _names(before)
    lost = known - _names(after) - arrived
    if file.status == "deleted" and _TEST_PATH.search(file.path) and (lost or not known):
        yield "Test file deleted"
    if file.old_path and _TEST_PATH.search(file.old_path) and not _TEST_PATH.search(file.path):
        yield "Renamed so that test runners no longer find it"
    yield from (f"Test deleted: {name}" for name in lost)
    yield from (f"Newly skipped: {line[:120]}" for line in _skips(after) - _skips(before))


def _side(diff: str, without: str) -> str:
    return "\n".join(line[1:] for line in diff.split("\n") if not line.startswith((without, "@@")))


def _names(code: str) -> Counter[str]:
    return Counter("".join(groups) for groups in _DEFINITION.findall(code))


def _skips(code: str) -> Counter[str]:
    return Counter(line.strip() for line in _SKIP.findall(code))
