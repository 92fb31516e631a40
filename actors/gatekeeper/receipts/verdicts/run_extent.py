"""How far a run reaches: which files bear on it, and whether its pass makes up for another run's failure."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from talkak.actors.common.checks.runs import CheckRun
from talkak.actors.gatekeeper.receipts.runs.reading import Run

SUFFIXES = {
    "python": (".py", ".pyi"),
    "javascript": (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".css", ".vue", ".svelte"),
    "rust": (".rs",),
    "go": (".go",),
    "java": (".java", ".kt"),
}
_OPERATIONS = re.compile(r"(?:^|/)(?:Dockerfile[^/]*|(?:docker-)?compose[^/]*\.ya?ml|\.\w+ignore|[^/]*\.(?:sh|tf))$")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?|__tests__|e2e)/|(?:^|/)test_|[._](?:test|spec)\.\w+$")
_FAILING_LINE = re.compile(r"(?m)^.*(?:FAIL|ERROR|[✕✗✘×●❯]|not ok|\(fail\)|^ +\d+\) ).*")
_NEVER_STARTED = re.compile(
    r"(?:command|:|directory) not found|No module|Missing script|No such file"
    r"|Unknown (?:option|command)|unrecognized|No rule to make"
    r"|could not find|not permitted|Permission denied|No projects matched"
)


class WeighedRun(NamedTuple):
    run: Run
    check: CheckRun

    @property
    def tool(self) -> str:
        return self.check.runner.name.split()[0]

    @property
    def part(self) -> tuple[str, ...]:
        """What narrows a run of tests."""
        return self.check.runner.only if self.check.runner.kind == "tests" else ()

    @property
    def misfired(self) -> bool:
        """True for a failure that says nothing of the code, as the check never got to it."""
        if self.check.failed:
            return False
        no_test_failed = self.check.runner.kind == "tests" and not self.failing_lines
        return no_test_failed or self.run.exit_code in (124, 126, 127) or bool(_NEVER_STARTED.search(self.run.output))

    @property
    def failing_lines(self) -> str:
        return " ".join(_FAILING_LINE.findall(self.run.output))

    def failed_in(self, names: Sequence[str]) -> bool:
        return any(name in self.failing_lines for name in names if name)


def of_another_language(c: WeighedRun, path: str) -> bool:
    language = c.check.runner.language
    return language in SUFFIXES and any(path.endswith(own) for name, own in SUFFIXES.items() if name != language)


def unlikely_to_matter(c: WeighedRun, kind: str, path: str) -> bool:
    """True for a file that this check most likely does not read."""
    runner = c.check.runner
    if kind == "build" and _TEST_FILE.search(path):
        return True
    if kind in ("tests", "types") and path.endswith((".css", ".scss")):
        return True
    return runner.language in SUFFIXES and bool(_OPERATIONS.search(path))


def makes_up_for(success: WeighedRun, failure: WeighedRun) -> bool:
    """True if the pass took in what had failed."""
    passed, failed = success.check.runner, failure.check.runner
    other_tests = success.part and failure.part and not _NEVER_STARTED.search(failure.run.output)
    if failure.misfired and not other_tests and not side_by_side(success, failure):
        return True
    if passed.language and failed.language and passed.language != failed.language:
        return False
    if not _same_place_or_wider(success, failure):
        return False
    if failed.kind != "tests":
        return passed.indirect or failed.indirect or success.tool == failure.tool
    if set(success.part) <= set(failure.part):
        return True
    if any("--deselect" in word or "--ignore" in word for word in success.part):
        return False
    names = _last_words(success.part)
    wider = failure.part and all(any(_inside(own, other) for other in success.part) for own in failure.part[-1:])
    return bool(wider or {"--lf", "--last-failed"}.intersection(names) or failure.failed_in(names))


def side_by_side(one: WeighedRun, other: WeighedRun) -> bool:
    """True for runs in two packages, neither of which holds the other."""
    return not _same_place_or_wider(one, other) and not _same_place_or_wider(other, one)


def _same_place_or_wider(success: WeighedRun, failure: WeighedRun) -> bool:
    here, there = success.run.folder, failure.run.folder
    own, other = success.check.runner.packages, failure.check.runner.packages
    if here and there and not PurePosixPath(there).is_relative_to(here):
        # A run at the top failed, and then the package that it names ran by itself.
        named = " ".join([*other, *failure.part, failure.check.words, failure.run.output])
        return PurePosixPath(here).is_relative_to(there) and PurePosixPath(here).name in named
    if not own:
        return True
    if other and all(any(_inside(package, outer) for outer in own) for package in other):
        return True
    named = PurePosixPath(there).name if here != there else failure.run.output
    narrower = not other or all(any(_inside(package, outer) for outer in other) for package in own)
    return narrower and any(name and name in named for name in _last_words(own))


def _inside(path: str, outer: str) -> bool:
    path, outer = (re.sub(r"^\./|/\.\.\.$|/$", "", word) for word in (path, outer))
    return path == outer or path.startswith((f"{outer}/", f"{outer}::"))


def _last_words(part: Sequence[str]) -> list[str]:
    return [re.split(r"::|[ =/]", word.rstrip("/."))[-1] for word in part]
