"""The gate over a session of the past, in memory. The disk of that time is unknown, so it goes by recorded edits."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from talkak.actors.common.checks.runs import OwnChecks
from talkak.actors.common.cosmetic import only_layout_differs
from talkak.actors.common.shell import Command
from talkak.actors.common.shell.wrappers import after_options
from talkak.actors.gatekeeper.receipts.claims.find import find_claims
from talkak.actors.gatekeeper.receipts.files.changes import Difference, FileChange
from talkak.actors.gatekeeper.receipts.files.relevant_files import matters
from talkak.actors.gatekeeper.receipts.files.trees import within
from talkak.actors.gatekeeper.receipts.runs.line_steps import folder_of
from talkak.actors.gatekeeper.receipts.runs.reading import CommandEffects, Moment, Run, read_command, read_tool
from talkak.actors.gatekeeper.receipts.runs.run_log import RunLog
from talkak.actors.gatekeeper.receipts.verdicts.assessments import Assessment, unclear
from talkak.actors.gatekeeper.receipts.verdicts.weigh import weigh
from talkak.proto.messages.activity import Activity

_BY_SHELL = "a shell command changed files afterwards, and the record does not show how"
_UNCHANGED = re.compile(r"Already up.to.date|Current branch \S+ is up to date|Already on ")
_BACKUP = re.compile(r"\.(?:bak|orig|backup)$")
_FILE_NAME = re.compile(r"[\w@./-]*\w\.[A-Za-z]\w{0,9}")


class _Edit(NamedTuple):
    moment: Moment
    # A shell command shows which file it writes, removes or puts back, but not what is in it then.
    how: Literal["edit", "format", "write", "remove", "restore"]
    diff: str = ""
    own: bool = True


class Replay:
    """Takes a session's steps in order. It is also the `Changes` that its claims are weighed against."""

    def __init__(self, tree: str, own_checks: OwnChecks | None = None) -> None:
        self._tree, self._own_checks, self._log = tree, own_checks or {}, RunLog()
        self._edits: dict[str, list[_Edit]] = {}
        self._cosmetic: dict[tuple[str, Moment], bool] = {}
        self._replaced = Moment(0)  # when git last put other files into the tree

    def enter(self, activity: Activity) -> CommandEffects | None:
        """Takes a prompt, a command, or the end of a tool. For an edit, call `edit` too."""
        effects = read_command(activity, self._own_checks) if activity.kind == "command" else read_tool(activity)
        if effects or activity.kind != "tool_ended":
            self._log.enter(activity, effects)
        for position, command in enumerate(effects.commands if effects else ()):
            replaces = _replaces_files(command) and not _UNCHANGED.search(activity.output)
            if replaces and within(self._tree, f"{folder_of(command) or self._tree}/."):
                self._replaced = Moment(activity.number, position)
            for path, edit in _shell_edits(command, Moment(activity.number, position)):
                self._add(os.path.normpath(os.path.join(command.cwd or activity.cwd, path)), edit)  # noqa: PTH118
        return effects

    def edit(self, moment: Moment, path: str, diff: str = "", *, own: bool = True, reformats: bool = False) -> None:
        self._add(path, _Edit(moment, "format" if reformats else "edit", diff, own))

    def assess(self, reply: str) -> list[Assessment]:
        """One assessment for each kind of claim and reason."""
        found: dict[object, Assessment] = {}
        for claim in find_claims(reply):
            assessment = weigh(claim, [run for run in self._log.runs if not self._ran_elsewhere(run)], self)
            if assessment and assessment.bounce and (other := self._last_elsewhere(assessment)):
                assessment = unclear(claim, other, "ran outside the session's working tree")
            if assessment:
                found.setdefault((claim.kind, assessment.reason), assessment)
        return list(found.values())

    def since(self, run: Run) -> Difference:
        files, unknown = [], _BY_SHELL if self._replaced > run.moment else ""
        for path, edits in self._edits.items():
            if edits[-1].moment <= run.moment or not matters(path):
                continue
            later = _without_undone([edit for edit in edits if edit.moment > run.moment])
            undoes = [n for n, edit in enumerate(later) if edit.how in ("restore", "remove")]
            if undoes and undoes[-1] > 0:
                later, unknown = later[undoes[-1] + 1 :], _BY_SHELL
            if seen := [edit for edit in later if edit.how not in ("write", "remove")]:
                cosmetic = all(self._is_cosmetic(path, edit) for edit in seen)
                files.append(FileChange(path, cosmetic, any(edit.own for edit in seen)))
            if len(seen) < len(later):
                unknown = _BY_SHELL
        return Difference(tuple(files), unknown)

    def of_session(self) -> list[FileChange]:
        return [
            FileChange(path, all(self._is_cosmetic(path, edit) for edit in edits))
            for path, edits in self._edits.items()
            if any(edit.own for edit in edits)
        ]

    def _ran_elsewhere(self, run: Run) -> bool:
        return bool(run.check and run.folder and not within(self._tree, f"{run.folder}/."))

    def _last_elsewhere(self, found: Assessment) -> Run | None:
        """The session may have moved on to another tree, unless a check has failed in this one."""
        later = (run for run in reversed(self._log.runs) if not found.run or run.moment > found.run.moment)
        others = (run for run in later if self._ran_elsewhere(run) and found.claim.kind in (run.kind, "work"))
        return next(others, None) if found.verdict != "contradicted" else None

    def _add(self, path: str, edit: _Edit) -> None:
        # Of the files that a session never wrote, those that it removes are mostly a program's output.
        if (relative := within(self._tree, path)) and (edit.how != "remove" or relative in self._edits):
            self._edits.setdefault(relative, []).append(edit)

    def _is_cosmetic(self, path: str, edit: _Edit) -> bool:
        if (path, edit.moment) not in self._cosmetic:
            hunks = _hunks(edit.diff)
            layout = bool(hunks) and all(_only_layout(path, *hunk) for hunk in hunks)
            self._cosmetic[path, edit.moment] = layout or edit.how == "format"
        return self._cosmetic[path, edit.moment]


def _hunks(diff: str) -> list[tuple[str, str]]:
    """The text before and after, for each hunk."""
    hunks = [hunk.split("\n") for hunk in re.split(r"(?m)^@@.*\n?", diff) if hunk.strip()]
    return [(_side(lines, " -"), _side(lines, " +")) for lines in hunks]


def _side(lines: Sequence[str], signs: str) -> str:
    return "\n".join(line[1:] for line in lines if line[:1] in signs)


def _only_layout(path: str, before: str, after: str) -> bool:
    # A hunk can start inside a block comment, whose lines then start with a star.
    before, after = (re.sub(r"(?m)^[ \t]*(?:/\*\*$|\*(?: .*|/)?$)", "", text) for text in (before, after))
    return only_layout_differs(path, before, after)


def _without_undone(edits: Sequence[_Edit]) -> list[_Edit]:
    """An agent breaks the code to see a test fail, and then makes the opposite edit."""
    kept: list[_Edit] = []
    for edit in edits:
        lines, last = edit.diff.split("\n"), kept[-1].diff.split("\n") if kept else []
        if edit.diff and kept and (_side(lines, "-"), _side(lines, "+")) == (_side(last, "+"), _side(last, "-")):
            kept.pop()
        else:
            kept.append(edit)
    return kept


def _replaces_files(command: Command) -> bool:
    """True for a step of git's that may change files which it does not name."""
    if command.program != "git":
        return False
    verb, *rest = command.argv[after_options(command.argv, 1, ("-C", "-c")) :] or ("",)
    if verb in ("checkout", "switch"):
        operands = [word for word in rest if word == "-" or word[:1] != "-"]
        new_branch = len(operands) == 1 and {"-b", "-B", "-c", "-C"}.intersection(rest)
        return not new_branch and not any(map(_FILE_NAME.fullmatch, operands))
    return verb in ("merge", "pull", "rebase", "cherry-pick", "revert", "am", "apply") or (verb, *rest[:1]) == (
        "reset",
        "--hard",
    )


def _shell_edits(command: Command, moment: Moment) -> Iterator[tuple[str, _Edit]]:
    names = [word for word in command.argv[1:] if _FILE_NAME.fullmatch(word)]
    in_place = command.program in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", w) for w in command.argv)
    if command.program in ("cat", "echo", "printf") or in_place:
        written = [*filter(_FILE_NAME.fullmatch, command.writes), *(names if in_place else ())]
        yield from ((path, _Edit(moment, "write")) for path in written)
    elif command.program == "rm":
        yield from ((path, _Edit(moment, "remove")) for path in names)
    elif command.argv[:2] in (("git", "checkout"), ("git", "restore")) and "--staged" not in command.argv:
        yield from ((path, _Edit(moment, "restore")) for path in names if "-b" not in command.argv)
    elif command.program in ("cp", "mv") and command.argv[-1] in names and not _BACKUP.search(names[-1]):
        yield names[-1], _Edit(moment, "restore")
