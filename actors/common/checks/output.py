"""Reads a check's result from what it printed, for when the exit code is hidden or is shared with other commands."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

from talkak.actors.common.checks.runners import Kind, Runner


@dataclass(frozen=True)
class OutputSummary:
    ok: bool
    line: str
    certain: bool = True  # a runner's own summary, which outweighs an exit code of 0
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None


_COUNT = r"\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w+)"
# A test runner's summary. Cargo and .NET print one for each binary, and those add up.
_SUMMARIES = {
    "python": (
        rf"^[= ]*(?:(?:{_COUNT},? ?)+|no tests ran )(?:in [\d.]+ ?s.*|[= ]*)$",
        r"^Ran \d+ tests? in .*\n+(?:OK|FAILED|NO TESTS RAN).*$",
    ),
    "javascript": (
        r"^(?: *Test (?:Suites:|Files) .*\n)? *Tests:? +(?:\d+ (?:passed|failed|skipped|todo|total)|no tests).*$",
        r"^[#ℹ] pass +\d+\n[#ℹ] fail +\d+$",
        r"^ *\d+ passing\b.*(?:\n+ *\d+ (?:pending|failing))*$",
        r"^(?: +\d+ (?:failed|flaky|skipped)\n(?>(?:    .*\n){0,50})){0,3} +\d+ passed \(.*\)$",
        r"^ *\d+ pass\n(?: *\d+ (?:skip|todo)\n)* *\d+ fail$",
        r"^(?:ok|FAILED) \| \d+ passed.*$",
    ),
    "rust": (r"^test result: .*$", r"^ *Summary \[.*\d+ tests? run: .*$"),
    "java": (r"^(?:\[\w+\] )?Tests run: \d+, Failures: \d+(?:, \w+: \d+)*$", r"^\d+ tests? completed, \d+ failed.*$"),
    "other": (
        r"^\d+ (?:examples?|tests?|runs?),(?: \d+ assertions,)? \d+ failures?.*$",
        r"^(?:Passed|Failed)! +- Failed: .*$",
        r"^\d+% tests passed, \d+ tests? failed.*$",
        r"^\s*Executed [1-9]\d* tests?, with .*$",
        r"^ +Tests: +\d+ \w+.* \(\d+ assertions\)$",
        r"^OK \(\d+ tests?, \d+ assertions?\)$",
    ),
}
_NUMBER_FIRST = re.compile(r"(\d+) (?:tests? )?(pass|fail|error|skip|xfail|ignored|pending|completed|example|test|run)")
_NAME_FIRST = re.compile(r"(?i)\b(pass|fail|error|skip|run)\w*(?:: +|=| +)(\d+)")
_MEANS = {"pass": "passed", "fail": "failed", "error": "failed"} | dict.fromkeys(
    ("skip", "xfail", "ignored", "pending"), "skipped"
)

_GO_ERROR = r"^(?:vet: )?\S+\.go:\d+:\d+: .*"
_TS_ERROR = r"^.*\berror TS\d+:.*"
_RUST_ERROR = r"^error(?:\[E\d+\]: |: could not compile).*"
_JAVA_ERROR = r"^.*(?:BUILD FAIL(?:URE|ED)|COMPILATION ERROR).*|^\S+\.java:\d+: error.*|^\[ERROR\] .*(?:goal|Help 1).*"
_FAILURES: dict[Kind, dict[str, str]] = {
    "tests": {
        "python": r"^(?:FAILED|ERROR) \S+\.py\b.*|^FAILED \(.*|^ERROR: (?:file or dir|usage|not found).*"
        r"|^ImportError while loading.*|^.*Interrupted: \d+ errors? during.*|^\S+\.py::\S+ (?:FAILED|ERROR).*"
        r"|^(?:\S+ )?[.sx]*[FE][.sxFE]* +\[ *\d+%\]",
        "javascript": r"^ *(?:FAIL +\S|not ok \d|No tests? (?:files )?found(?!.*code 0)|[1-9]\d* failing).*"
        r"|^ *[1-9]\d* failed$|^[#ℹ] fail [1-9].*",
        "rust": rf"{_RUST_ERROR}|^error: (?:test(?: run)? failed|\d+ targets? failed).*|^test \S+ \.\.\. FAILED",
        "go": r"^(?: *--- FAIL: |FAIL\b|panic: ).*",
        "other": r"^(?:FAILURES!|ERRORS!|The following tests FAILED:|\*\* TEST FAILED \*\*)$",
        "java": _JAVA_ERROR,
    },
    "lint": {
        "python": r"^Found \d+ errors?(?:\.| \(\d+ fixed, [1-9].*)$|^\S+\.pyi?:\d+:\d+: [A-Z]+\d+.*"
        r"|^\d+ files? would be reformatted.*|^[Ww]ould reformat.*|^\[\*\] \d+ fixable.*|^No fixes available.*",
        "javascript": r"^✖ \d+ problems? \([1-9].*|^ +\d+:\d+ +error .*|^.*Code style issues found.*"
        r"|^ESLint found too many warnings.*|^Found \d+ errors?\.$|^.*\d+ errors? and \d+ warnings? potentially.*",
        "rust": rf"{_RUST_ERROR}|^Diff in .*",
        "go": rf"{_GO_ERROR}|^[1-9]\d* issues?[:.]",
        "": r"^.*\.{5,}Failed$",
    },
    "types": {
        "python": r"^Found \d+ errors? in \d+ files? \(.*|^\S+\.pyi?:\d+(?::\d+:? -|:\d+:|:) error: .*"
        r"|^[1-9]\d* errors?, \d+ warnings?.*|^Found \d+ diagnostics?",
        "javascript": rf"{_TS_ERROR}|^Found \d+ errors? in .*|^svelte-check found [1-9].*",
    },
    "build": {
        "python": r"^(?:ERROR Backend|SyntaxError|\W*Failed to build).*",
        "javascript": rf"{_TS_ERROR}|^.*(?:Failed to compile|error during build|Build failed|compiled with \d+ err).*",
        "rust": _RUST_ERROR,
        "go": _GO_ERROR,
        "java": _JAVA_ERROR,
        "other": r"^\S+:\d+:\d+: (?:fatal )?error: .*|^.*(?:undefined reference to|(?i:build failed|build stopped)).*",
    },
    "commit": {
        "": r"^(?:nothing to commit|nothing added to commit|no changes added to commit|Aborting commit|fatal: "
        r"|husky - .*(?:failed|exited)|error: (?:gpg failed|pathspec|Committing|could not)|.*\.{5,}Failed$).*"
    },
    "push": {"": r"^(?: *! \[(?:remote )?rejected\]|error: failed to push|fatal: |error: src refspec).*"},
}
_CARGO_DONE = r"^ *Finished .*target\(s\).*"
_JAVA_DONE = r"^.*BUILD SUCCESS.*"
_SUCCESSES: dict[Kind, dict[str, str]] = {
    "tests": {
        "python": r"^OK(?: \(.*\))?$|^.*congratulations :\).*|^.*(?:[.s]|PASSED) +\[100%\]",
        "javascript": r"^[#ℹ] fail +0$|^# ok$",
        "go": r"^ok[ \t]+\S+[ \t].*|^PASS$",
        "java": _JAVA_DONE,
    },
    "lint": {
        "python": r"^All checks passed!|^.*files? (?:already formatted|(?:would be )?left unchanged|reformatted).*"
        r"|^Found \d+ errors? \(\d+ fixed, 0 remaining.*|^Your code has been rated at 10.*",
        "javascript": r"^All matched files use Prettier.*|^.*No ESLint warnings or errors|^✖ \d+ problems? \(0 err.*",
        "rust": _CARGO_DONE,
        "go": r"^0 issues\.",
        "java": _JAVA_DONE,
        "": r"^.*\.{5,}Passed$",
    },
    "types": {
        "python": r"^Success: no issues found.*|^0 errors, \d+ warnings?.*",
        "other": r"^done \(passed successfully\)|^ *\[OK\] No errors",
    },
    "build": {
        "python": r"^Successfully built .*",
        "javascript": r"^.*(?:[Cc]ompiled successfully|built in \d|Build success|Generating static pages).*",
        "rust": _CARGO_DONE,
        "java": _JAVA_DONE,
        "other": r"^.*(?:Built target|Build succeeded|Build complete|Nothing to be done for).*",
    },
    "commit": {"": r"^\[[^\]\n]+ [0-9a-f]{7,}\] .*"},
    "push": {"": r"^ *(?:\+? *[0-9a-f]{7,}\.\.\.?[0-9a-f]{7,}|\* \[new \w+\]) .* -> .*|^Everything up-to-date"},
}  # fmt: skip
# What the shell, make or a package manager prints when whatever it ran has failed.
_WRAPPER_FAILED = (
    r"^(?:g?make(?:\[\d+\])?: \*\*\* |npm (?:ERR!|error) |error Command failed| *ELIFECYCLE|error: Recipe .* failed).*"
)
# Many runners exit with 0 when a filter matches nothing.
_NO_TESTS = (
    r"(?i)^.*(?:\bno (?:tests?|specs?|examples)(?: files?| suites?)? (?:(?:were|was|is|are) )?"
    r"(?:found|match\w*|to run|executed|available)|\[no test files\]|\bexecuted 0 tests|:test\w* NO-SOURCE).*"
)
_SOME_TESTS = r"^ok[ \t](?!.*no tests to run)|(?i:\b[1-9]\d* (?:tests? )?pass)|^> Task \S*:test\w*(?: UP-TO-DATE)?$"
_NOT_FOUND = r"^.*(?:{0}: (?:command )?not found|No module named '?{0}'?$|command not found: {0}).*"
# What a task runner, a workspace tool or Compose puts before each line of a task.
_PREFIX = re.compile(
    r"(?m)^(?:\[[a-z@][\w:@/.-]*\] |[\w@/.-]+[: ](?:test|lint|build|type-?check|check)[\w:-]*: |[\w.-]+-\d+ +\| )"
)
_TAP_RESULT = re.compile(r"(?m)^(not )?ok \d+\b(?!.*# (?i:todo|skip))")
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r(?=\n)")
_EXCESS = re.compile(r"(?m)^(.{300}).+|(\n{4})\n+")  # the rest of a long line, or of a run of empty ones


def plain(output: str) -> str:
    text = _ESCAPES.sub("", output).replace("\r", "\n")
    return _EXCESS.sub(r"\1\2", text)


def read(runner: Runner, output: str, nth: int = 0, among: int = 1) -> OutputSummary | None:
    """The result of the `nth` of `among` runs by this runner that share one plain output. None if it shows none."""
    kind, language, output = runner.kind, runner.language, _PREFIX.sub("", output)
    if kind == "tests" and (summaries := _summaries(language, output) or _tap(output)):
        if runner.indirect and among == 1 and len(summaries) > 1 and language not in ("rust", "java"):
            summaries = [_of_packages(summaries)] if language else summaries
        if len(summaries) == among:
            summaries = [summaries[nth]]
        last = summaries[-1]
        if not language and not last.ok and summaries[0].ok:
            last = replace(last, certain=False)  # it may be a retry, or the output of a test of a test runner
        if last.line.startswith(("test result", "Passed!", "Failed!")):
            last = _tally("; ".join(summary.line for summary in summaries))
        # In these, later binaries or modules can fail to compile after earlier ones have passed.
        if not (last.ok and language in ("rust", "java") and _search(_FAILURES[kind], language, output)):
            return last
    success = _search(_SUCCESSES[kind], language, output)
    if success and kind in ("commit", "push"):
        return OutputSummary(True, success)
    if failure := _search(_FAILURES[kind], language, output):
        # A build that goes on to finish may only have warned.
        finished = (
            kind == "build" and language == "javascript" and success and output.rfind(success) > output.rfind(failure)
        )
        return None if finished else OutputSummary(False, failure, certain=False)
    return OutputSummary(True, success, certain=False) if success else None


def found_no_tests(output: str) -> str:
    """The line that says that there was no test to run, unless another line shows that some ran."""
    found = _compiled(_NO_TESTS).search(output)
    return found[0].strip() if found and not _compiled(_SOME_TESTS).search(output) else ""


def broke(program: str, output: str) -> str:
    """The line that says that `program` is not installed or, if it is a task runner, that its task failed."""
    found = _compiled(_NOT_FOUND.format(re.escape(program))).search(output)
    if program in ("make", "gmake", "npm", "pnpm", "yarn", "just"):
        found = found or _compiled(_WRAPPER_FAILED).search(output)
    return found[0].strip() if found else ""


def _summaries(language: str, output: str) -> list[OutputSummary]:
    found: list[OutputSummary] = []
    for name, patterns in _SUMMARIES.items():
        if language in (name, ""):
            found += [_tally(line) for line in _compiled("|".join(patterns)).findall(output)]
    if language:
        return found
    # A make target may run the suites of several languages, and passes only if each does.
    return sorted(found, key=lambda reading: not reading.ok)


def _tap(output: str) -> list[OutputSummary]:
    results = _TAP_RESULT.findall(output)
    failed = sum(map(bool, results))
    plan = re.search(r"(?m)^1\.\.(\d{1,9})$", output)
    # A pipe may have cut off failures, so a pass needs every result that the plan promises.
    if not results or not (failed or (plan and int(plan[1]) == len(re.findall(r"(?m)^(?:not )?ok \d", output)))):
        return []
    passed = len(results) - failed
    return [OutputSummary(not failed, f"{passed} ok, {failed} not ok", True, passed, failed, 0)]


def _of_packages(summaries: list[OutputSummary]) -> OutputSummary:
    """A script may run several packages, which add up. It may also retry, so an exit code outweighs a mixed result."""
    telling = next((summary for summary in summaries if not summary.ok and summary.failed), summaries[-1])
    counts = (sum(getattr(one, name) or 0 for one in summaries) for name in ("passed", "failed", "skipped"))
    return OutputSummary(telling.ok, telling.line, telling.ok == summaries[-1].ok, *counts)


def _tally(summary: str) -> OutputSummary:
    lines = summary.strip().splitlines()
    broken_suite = len(lines) > 1 and lines[0].lstrip().startswith("Test ") and "failed" in lines[0]
    text = " ; ".join(line for line in lines if not re.match(r" *Test (Suites|Files)|    \[", line))
    if re.match(r"[#ℹ]|(\[\w+\] )?Tests run|\w+! ", text):
        pairs = _NAME_FIRST.findall(text)
    else:
        pairs = [(word, number) for number, word in _NUMBER_FIRST.findall(text)]
        pairs += _NAME_FIRST.findall(text) if text.startswith("Ran") else []
    pairs += [("total", number) for number in re.findall(r"failed out of (\d+)", text)]
    counts: Counter[str] = Counter()
    for word, number in pairs:
        counts[_MEANS.get(word.lower(), "total")] += int(number[:9])
    if "expected failures" in text and "FAILED" not in text:
        counts["failed"] = 0
    failed, skipped = counts["failed"], counts["skipped"]
    passed = counts["passed"] if "passed" in counts else max(0, counts["total"] - failed - skipped)
    ran_nothing = not passed and re.search(r"(?i)no tests|deselected", text)
    ok = not (failed or broken_suite or ran_nothing or "FAILED" in text)
    # A count that was not read is unknown, and not zero.
    counted = not ok or skipped or counts.keys() & {"passed", "total"}
    line = " ".join(summary.strip("=\n ").split())
    return OutputSummary(ok, line, True, passed if counted else None, failed, skipped)


def _search(patterns: dict[str, str], language: str, output: str) -> str:
    chosen = [pattern for name, pattern in patterns.items() if language in (name, "", "other")]
    found = _compiled("|".join(chosen)).findall(output) if chosen else []
    return str(found[-1]).strip() if found else ""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)
