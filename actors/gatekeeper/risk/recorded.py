"""The rules over recorded history. The disk of that time is unknown, so only the recorded edits tell what was there.

No file is read and no process started. What real sessions nearly always do without harm is not held on ignorance.
"""

# ruff: noqa: PTH118 (the paths are only text here)

import os
import re
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache

from talkak.actors.gatekeeper.risk import forms, names
from talkak.actors.gatekeeper.risk.data import DATABASES
from talkak.actors.gatekeeper.risk.lookup import USUAL_DEFAULT_BRANCHES, Area, Changes, Cleaning, Deletion, is_within
from talkak.actors.gatekeeper.risk.policy import Policy
from talkak.actors.gatekeeper.risk.rules import DOWNLOADERS, Hold, holds

# As forms, the words without which the rules that are written as code hold nothing.
_CODED = (
    f"rm|rimraf|unlink|rsync|pwsh|powershell|vercel|{'|'.join(DATABASES)}",
    "find delete",
    "git reset|clean|checkout|switch|restore|drop|clear|remove|filter|migrate|reflog|push",
    f"{'|'.join(DOWNLOADERS)} sh|bash|zsh|dash|ksh|ash|fish|python|node|ruby|perl|php|source|eval",
)
_CODED_SIGNS = r"DELETE|\.\s+<\(|git show \S+:\S+ *>"
_TOKEN = re.compile("[a-z]+")


def recorded_holds(
    line: str,
    cwd: str,
    variables: Mapping[str, str],
    policy: Policy,
    uncommitted: Collection[str] = (),
    *,
    powershell: bool = False,
) -> list[Hold]:
    """`uncommitted` has the absolute paths that the session's edits had changed since its last commit."""
    if not (powershell or policy.hold or may_be_risky(line)):
        return []
    return holds(line, cwd, variables, policy, RecordedLookup(uncommitted, policy.folders), powershell=powershell)


def may_be_risky(line: str) -> bool:
    """Parsing takes most of the time, and most lines lack the words of every rule."""
    tokens, needs = set(_TOKEN.findall(line)), _needed_tokens()
    return any(not needs[one].isdisjoint(tokens) for one in tokens & needs.keys()) or bool(
        re.search(_CODED_SIGNS, line)
    )


@cache
def _needed_tokens() -> dict[str, set[str]]:
    """For a token of each program's name, the tokens of which a risky use has one."""
    needs: dict[str, set[str]] = {}
    for form in (*forms.DROP_DATA, *forms.PUBLISH, *forms.REWRITE_HISTORY, *forms.APP_CONSOLES, *_CODED):
        words = [word for word in form.split() if not word.startswith("-")]
        for program in _longest_tokens(words[0]):
            needs.setdefault(program, set()).update(_longest_tokens(words[-1]) if words[1:] else [program])
    return needs


def _longest_tokens(alternatives: str) -> list[str]:
    return [max(_TOKEN.findall(one), key=len) for one in alternatives.split("|")]


class RecordedLookup:
    cautious = False

    def __init__(self, uncommitted: Collection[str], folders: Sequence[str]) -> None:
        self._uncommitted, self._folders = uncommitted, folders

    def real(self, path: str) -> str:
        return os.path.normpath(path)

    def checkout(self, cwd: str, folders: Sequence[str]) -> str:
        """A session outside the project's folders was in a worktree of one."""
        return max((folder for folder in folders if is_within(cwd, folder)), key=len, default=cwd)

    def top(self, cwd: str) -> str:
        worktree = re.match(r".*/\.?worktrees/[^/]+", cwd)
        return worktree[0] if worktree else self.checkout(cwd, self._folders)

    def exists(self, path: str) -> bool:
        path = os.path.normpath(path)
        return any(is_within(file, path) for file in self._uncommitted)

    def lost_by_deleting(self, deletion: Deletion, area: Area, root: str) -> str | None:
        path = os.path.join(deletion.folder, deletion.pattern).rstrip("/")
        if area == "outside":
            return f"{'files in ' if deletion.pattern or deletion.names else ''}{deletion.folder}, outside the project"
        if area == "scratch":
            return None
        below = path.removeprefix(root).strip("/")
        if any(names.is_data_file(f"{below}/{name}".rstrip("/")) for name in deletion.names or [""]):
            return f"{path}, which by its name is data that git ignores"
        if deletion.names or not deletion.recursive or names.is_trial(below):
            return None
        if below.endswith("/.git"):
            return f"the history of the repo {path.removesuffix('/.git')}"
        # A folder in which the session wrote files is source, or the session's own.
        data = names.is_data_folder(below) and not names.is_leftover(below) and not self.exists(deletion.folder)
        return f"{path}, which by its name is data that git ignores" if data else None

    def lost_by_cleaning(self, cwd: str | None, cleaning: Cleaning) -> Sequence[str]:
        paths = [path for path in cleaning.paths or ["."] if not names.is_rebuilt(path)]
        return paths if cleaning.ignored or not paths else self.changed(cwd, paths, "untracked")

    def changed(self, cwd: str | None, paths: Sequence[str], changes: Changes) -> Sequence[str]:
        if not cwd:
            return []
        scopes = [os.path.normpath(os.path.join(cwd, path)) for path in paths if path[:1] != ":"]
        scopes = scopes or [cwd if changes == "untracked" else self.top(cwd)]
        files = (file for file in self._uncommitted if any(is_within(file, s) or fnmatchcase(file, s) for s in scopes))
        return sorted(os.path.relpath(file, cwd) for file in files)

    def recurses(self, cwd: str | None) -> bool:
        return False

    def overwritten(self, cwd: str | None, commit: str, paths: Sequence[str]) -> Sequence[str]:
        return ()

    def reset_drops_commits(self, cwd: str | None, commit: str, branch: str | None) -> bool:
        return bool(re.match(r"(HEAD|@)[~^]", commit))

    def only_copies(self, cwd: str | None, branches: Sequence[str]) -> Sequence[str]:
        return ()

    def stash_is_only_copy(self, cwd: str | None, stash: str | None) -> bool:
        return stash is None or bool(self.changed(cwd, (), "uncommitted"))

    def push_targets(self, cwd: str | None, branch: str | None, *, by_settings: bool) -> Sequence[str]:
        return [branch] if branch else []

    def default_branches(self, cwd: str | None) -> Collection[str]:
        return USUAL_DEFAULT_BRANCHES

    def is_merged(self, cwd: str | None, remote: str, branch: str) -> bool:
        return False
