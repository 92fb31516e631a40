"""Runs that Talkak cannot read as a check, but that could have been one, or have shown one's result."""

import re
from collections.abc import Sequence

from talkak.actors.common.checks.runners import NO_RUN, REMOTE
from talkak.actors.common.checks.runs import only_looks
from talkak.actors.common.shell import Command, TooComplex, unwrap
from talkak.actors.common.shell.wrappers import program_name
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.runs.line_steps import only_reformats, parse_line
from talkak.proto.messages.receipts import ClaimKind

_ANY = r"check|verif|validat|\bci\b|\bqa\b|diagnos"
_NAMES: dict[ClaimKind, re.Pattern[str]] = {
    "tests": re.compile(rf"(?i)test|spec\b|e2e|smoke|assert|playwright|{_ANY}"),
    "lint": re.compile(rf"(?i)lint|ruff|clippy|\bvet\b|fmt|format|biome|analy[sz]e|{_ANY}"),
    "types": re.compile(rf"(?i)type|tsc|mypy|pyright|build|compil|{_ANY}"),
    "build": re.compile(rf"(?i)build|compil|bundl|deploy|\b(?:cargo|go|dotnet|swift) (?:run|install)|{_ANY}"),
    "commit": re.compile(r"(?i)commit|\b(?:gt|jj|sl|hg|svn|but)\b|release|version|\bmerge|--continue"),
    "push": re.compile(r"(?i)push|\bpr (?:create|merge)|submit|release|publish|\bship|\bsync"),
}
_RESULTS: dict[ClaimKind, re.Pattern[str]] = {
    "tests": re.compile(r"(?im)\bpass(?:ed|ing|es)?\b|^\W*ok\b|\bok$|[✓✔✅]|\b0 fail|\bsuccess\b"),
    "lint": re.compile(r"(?i)lint|ruff|clippy|\b(?:no|0) (?:issues|problems|warning|offenses)|(?:\.|checks )passed"),
    "types": re.compile(r"(?i)type.?check|\btsc\b|mypy|\b(?:no|0) (?:\w+ )?(?:errors|issues)|compiled"),
    "build": re.compile(r"(?i)\bbuil[dt]\b|compil(?:ed|ing)|\b0 errors|ready in"),
    "commit": re.compile(r"(?i)\bcommit|\[\S+ [0-9a-f]{7,}\]"),
    "push": re.compile(r"(?i)\bpush|\S -> \S|/pull/\d"),
}
# What these run is written down somewhere that Talkak does not read.
_OPAQUE = re.compile(
    r"(?:^|[;&|] *)(?:\w+=\S* )*(?:\.{0,2}[\w.]*/[\w./-]+|(?:ba|z)?sh [^-]|make|just|task|mise|rake|bazel|nix"
    r"|(?:npm|pnpm|yarn|bun) run (?!dev|start|format)|(?:\w+ run )?(?:poe|invoke)\b)"
)
# Any other program may be a runner that Talkak does not know.
_EVERYDAY = re.compile(
    r"python[\d.]*|node|tsx|ts-node|ruby|perl|php|(?:ba|z)?sh|npm|pnpm|yarn|bun|uv|pip3?|poetry|cargo|go|git|docker.*"
    r"|wget|psql|mysql|sqlite3|redis-cli|rm|mv|cp|ln|touch|chmod|patch|tar|unzip|p?kill|killall|pgrep|lsof|open"
    r"|uvicorn|flask|alembic|prisma|.*\.py"
)
_COMPILES_AND_RUNS = re.compile(r"\b(?:cargo|go|dotnet|swift|zig) run\b")
_TEST_COUNT = re.compile(r"(?i)\bpass(?:ed)?[=:] *[1-9]|\b[1-9]\d* pass|\btests? (?:passed|succeeded)")
_ASKS_CI = re.compile(r"\b(?:gh (?:run|pr checks)|glab ci)\b")
_REPORT_FILE = re.compile(r"\.(?:log|out|output|txt|md|xml|tap)$|^/(?:private/)?(?:tmp|var)/|\blogs?/")
_COMPILED = re.compile(r"\.(?:go|rs|java|kt|swift|cs|c|cc|cpp|h|m|fs|hs|ml|scala|ex|dart|zig|elm|erl|nim)$")
_FORGES = ("gh", "glab")
_GIT_OWN_LINES = re.compile(r"(?m)^(?:\[\S+ .*|\s*(?:create|delete|rename) .*|remote:.*|To .*|.* -> .*)$")
_HOOK = re.compile(r"(?i)hook|pre-?(?:commit|push)|husky|lint-staged|훅")


def shows_a_report(commands: Sequence[Command], output: str) -> bool:
    """True if a line that only looks has asked a forge, or has printed a log or notes that tell of checks."""
    if any(c.program in _FORGES and {"pr", "run", "mr", "ci", "api"}.intersection(c.argv[1:2]) for c in commands):
        return True
    reads = any(_REPORT_FILE.search(word) for c in commands if c.program != "echo" for word in c.argv[1:])
    return reads and tells_of_checks(output)


def tells_of_checks(output: str) -> bool:
    return any(pattern.search(output) for pattern in _RESULTS.values())


def could_be(claim: Claim, command: str, output: str, *, is_a_look: bool) -> bool:
    """For a program that is not known as a check, or a look at a report."""
    if claim.kind in ("build", "types") and _COMPILES_AND_RUNS.search(command):
        return True
    if NO_RUN.intersection(command.split()):
        return False
    if claim.kind == "work" or _RESULTS[claim.kind].search(output):
        return True
    of_code = claim.kind not in ("commit", "push")
    if of_code and _ASKS_CI.search(command) and _RESULTS["tests"].search(output):
        return True
    if is_a_look:
        return bool(not _REPORT_FILE.search(command.split(" ")[-1]) and _NAMES[claim.kind].search(command))
    # Agents also call it a test when they try something out by hand, and then they say which.
    by_hand = claim.kind == "tests" and claim.scope
    named = _NAMES[claim.kind].search(command) or _OPAQUE.search(command)
    return bool(by_hand or named) or (of_code and _has_unknown_program(command))


def _has_unknown_program(line: str) -> bool:
    try:
        steps = [step for step in parse_line(line, "/") if not only_looks(step) and not only_reformats(step)]
    except TooComplex:
        return True
    programs = (program_name(unwrap(step.argv)[0]) for step in steps)
    return any(program not in REMOTE and not _EVERYDAY.fullmatch(program) for program in programs)


def script_could_be(claim: Claim, command: str, output: str, changed: Sequence[str]) -> bool:
    """For a script or a toolchain that ran another kind of check. It may do more than its name says."""
    if claim.kind in ("build", "types") and any(map(_COMPILED.search, changed)):
        return True
    if claim.kind == "tests":
        return bool(_TEST_COUNT.search(output))
    if claim.kind == "types" and _HOOK.search(command):
        return True
    return claim.kind in ("build", "types", "lint") and bool(_RESULTS[claim.kind].search(output))


def hook_could_be(claim: Claim, command: str, output: str) -> bool:
    """For a commit or a push, whose hooks may run any check."""
    printed = _GIT_OWN_LINES.sub("", output)
    shown = claim.kind in _RESULTS and _RESULTS[claim.kind].search(printed)
    return "--no-verify" not in command and bool(shown or _HOOK.search(claim.text) or _HOOK.search(printed))
