"""Git commands that lose work, here or on a remote."""

# ruff: noqa: PTH118 (importing pathlib would cost a hook 3 ms)

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from talkak.actors.gatekeeper.risk import names
from talkak.actors.gatekeeper.risk.earlier import Earlier
from talkak.actors.gatekeeper.risk.git_call import GitCall
from talkak.actors.gatekeeper.risk.lookup import (
    CannotTell,
    Changes,
    Cleaning,
    Lookup,
    is_unknown,
    is_within,
    listed,
)

_FORCE = {"-f", "--force"}
_OVERWRITES = "Overwrites or deletes history on a remote"
_CURRENT = r"HEAD|@|\$\(git (branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref --short HEAD)\)"


def rule_of(git: GitCall) -> str:
    return "force_push" if git.verb == "push" else "discard_work"


def loss(git: GitCall, earlier: Earlier, lookup: Lookup) -> str | None:
    if git.options & {"-n", "--dry-run", "-h", "--help"}:
        return None
    try:
        return _lost_on_remote(git, earlier, lookup) if git.verb == "push" else _lost_here(git, earlier, lookup)
    except CannotTell as cause:
        if git.verb == "push":
            return f"{_OVERWRITES}, perhaps of the default branch ({cause})"
        return f"May discard uncommitted work or unmerged commits ({cause})"


def _lost_on_remote(git: GitCall, earlier: Earlier, lookup: Lookup) -> str | None:
    options, refs = git.options, git.operands[1:]
    if options & {*_FORCE, "--mirror", "--prune"} or any(ref[:1] == "+" for ref in git.operands):
        return _OVERWRITES
    deleted = refs if options & {"-d", "--delete"} else [ref[1:] for ref in refs if ref[:1] == ":" and ref[1:]]
    try:
        if not all(lookup.is_merged(git.cwd, git.operands[0], ref.removeprefix("refs/heads/")) for ref in deleted):
            return _OVERWRITES
    except CannotTell:
        return _OVERWRITES
    if "--force-with-lease" not in options:
        return None
    if options & {"--all", "--branches", "--tags"} or any("*" in ref or "refs/tags/" in ref for ref in refs):
        return _OVERWRITES
    targets = [] if refs else [*lookup.push_targets(git.cwd, earlier.branch_in(git.cwd), by_settings=True)]
    for name in (ref.rpartition(":")[2].removeprefix("refs/heads/") for ref in refs):
        current = re.fullmatch(_CURRENT, name)
        targets += lookup.push_targets(git.cwd, earlier.branch_in(git.cwd), by_settings=False) if current else [name]
    if lookup.cautious and any(not name or is_unknown(name) for name in targets):
        raise CannotTell("the branch is known only when it runs")
    shared = [name for name in targets if name in ("main", "master") or name in lookup.default_branches(git.cwd)]
    return f"{_OVERWRITES}, in its branch {shared[0]}" if shared else None


def _lost_here(git: GitCall, earlier: Earlier, lookup: Lookup) -> str | None:
    options, operands, forced = git.options, git.operands, bool(git.options & _FORCE)
    if dropped := _lost_by_moving_branch(git, earlier, lookup):
        return dropped
    match git.verb:
        case "show" if len(operands) == 1 and operands[0].partition(":")[2] in git.writes:
            return _discarded(git, earlier, lookup, git.writes, "HEAD")
        case "reset" if "--hard" in options:
            commit = [*operands, "HEAD"][0]
            return _discarded(git, earlier, lookup, (), commit) or _dropped_by_reset(git, earlier, lookup, commit)
        case "clean" if forced:
            return _cleaned(git, earlier, lookup)
        # `--ours` and `--theirs` settle a conflict; both sides are committed.
        case "checkout" if not options & {"--ours", "--theirs"}:
            source, paths = _checked_out(git, earlier, lookup)
            return (
                _discarded(git, earlier, lookup, paths, source or (None if paths else "HEAD"))
                if paths or forced
                else None
            )
        case "switch" if forced or "--discard-changes" in options:
            return _discarded(git, earlier, lookup, (), [*operands, "HEAD"][0])
        case "restore" if options & {"-W", "--worktree"} or not options & {"-S", "--staged", "--ours", "--theirs"}:
            sources = git.values("-s", "--source") or ["HEAD"] * bool(options & {"-S", "--staged"})
            return _discarded(git, earlier, lookup, operands, sources[0] if sources else None)
        case "rm" if forced and "--cached" not in options:
            folders = [os.path.join(git.cwd or "", path) for path in operands]
            submodules = [folder for folder in folders if folder != f"{git.cwd}/." and lookup.exists(f"{folder}/.git")]
            unsaved = [file for folder in submodules for file in lookup.changed(folder, (), "untracked")]
            return _in_words(unsaved) or _discarded(git, earlier, lookup, operands, "HEAD")
        case "stash" if operands[:1] in (["drop"], ["clear"]):
            stash = None if operands[0] == "clear" else [*operands, "0"][1]
            if stash in ("0", "stash@{0}") and earlier.stash_applied:
                return None
            lost = earlier.stashes or lookup.stash_is_only_copy(git.cwd, stash)
            return "Discards uncommitted work that only a stash holds" if lost else None
        case "worktree" if operands[:1] == ["remove"] and operands[1:] and forced:
            known = git.cwd and not is_unknown(operands[1])
            tree = os.path.normpath(os.path.join(git.cwd or "", operands[1])) if known else None
            return _in_words(lookup.changed(tree, (), "untracked") or _written(tree, (), earlier, lookup))
        case "branch" if "-D" in options or (forced and options & {"-d", "--delete"}):
            return None if options & {"-r", "--remotes"} else _lost_branches(git, earlier, lookup, operands)
        case "update-ref" if "-d" in options and "".join(operands[:1]).startswith("refs/heads/"):
            return _lost_branches(git, earlier, lookup, [operands[0].removeprefix("refs/heads/")])
        case "filter-repo" | "filter-branch" if not options & {"--analyze", "--version"}:
            return "Rewrites the repo's history"
        case "lfs" if operands[:2] in (["migrate", "import"], ["migrate", "export"]) and "--no-rewrite" not in options:
            return "Rewrites the repo's history"
        case "reflog" if operands[:1] == ["expire"] and {"now", "all"} & {
            *git.values("--expire", "--expire-unreachable")
        }:
            return "Erases the reflog, by which lost commits are found"
    return None


def _lost_by_moving_branch(git: GitCall, earlier: Earlier, lookup: Lookup) -> str | None:
    """`checkout -B`, `switch -C` and `branch -f` start a branch anew, even if it is there."""
    if git.verb == "branch" and git.options & _FORCE and git.options <= {*_FORCE, "-q"}:
        branches, start = git.operands[:1], git.operands[1:2]
    else:
        branches = git.values("-B", "-C")[:1] if git.verb in ("checkout", "switch") else []
        start = git.operands[:1]
    if not branches or branches[0] in earlier.merged or not lookup.only_copies(git.cwd, branches):
        return None
    if start in ([], ["HEAD"], ["@"]):
        drops = branches[0] not in lookup.push_targets(git.cwd, earlier.branch_in(git.cwd), by_settings=False)
    else:
        drops = lookup.reset_drops_commits(git.cwd, start[0], branches[0])
    return f"Drops the commits that only the branch {branches[0]} has" if drops else None


def _checked_out(git: GitCall, earlier: Earlier, lookup: Lookup) -> tuple[str | None, Sequence[str]]:
    """The commit that a checkout reads, if it names one, and its paths."""
    operands = git.operands
    if "--" in git.words:
        named = any(not word.startswith("-") for word in git.words[: git.words.index("--")])
    else:
        first = "".join(operands[:1])
        path = os.path.normpath(os.path.join(git.cwd or "", first))
        is_path = first.startswith((".", ":", "$input")) or "*" in first or path in earlier.written
        is_path = is_path or bool(first and lookup.exists(path))
        named = bool(git.options & {"-b", "-B"}) or not is_path
    return (operands[0], operands[1:]) if named and operands else (None, operands)


def _discarded(git: GitCall, earlier: Earlier, lookup: Lookup, paths: Sequence[str], source: str | None) -> str | None:
    """The files are replaced by those of the commit `source`, or else by those of the index."""
    if lookup.cautious and ("--recurse-submodules" in git.options or lookup.recurses(git.cwd)):
        raise CannotTell("submodules are not looked into")
    paths = () if any(is_unknown(path) or "{" in path for path in paths) else paths
    changes: Changes = "uncommitted" if source else "unstaged"
    if paths and all(map(names.is_lockfile, paths)):
        return None
    saved = git.cwd and git.cwd in (earlier.stashed_in, earlier.committed_in)
    lost = [] if saved else lookup.changed(git.cwd, paths, changes)
    if not lost and source not in (None, "HEAD") and not earlier.stashes:
        lost = lookup.overwritten(git.cwd, source or "", paths)
    return _in_words(lost or _written(git.cwd, paths, earlier, lookup))


def _written(cwd: str | None, paths: Sequence[str], earlier: Earlier, lookup: Lookup) -> list[str]:
    """The files among the paths that an earlier step of the line writes."""
    if lookup.cautious and (
        earlier.may_write or any(is_unknown(file.removeprefix(cwd or "")) for file in earlier.written)
    ):
        raise CannotTell("an earlier step of the line may change files")
    if not cwd or not earlier.written:
        return []
    scopes = [os.path.normpath(os.path.join(cwd, path)) for path in paths if path[:1] != ":"]
    return [
        os.path.relpath(file, cwd)
        for file in earlier.written
        for scope in scopes or [lookup.top(cwd)]
        if is_within(file, scope) or fnmatchcase(file, scope) or (lookup.cautious and is_within(scope, file))
    ]


def _in_words(files: Sequence[str]) -> str | None:
    return f"Discards uncommitted work in {listed(files)}" if files else None


def _dropped_by_reset(git: GitCall, earlier: Earlier, lookup: Lookup, commit: str) -> str | None:
    if commit in ("HEAD", "@"):
        return None
    if earlier.commits and lookup.cautious:
        raise CannotTell("an earlier step of the line makes a commit")
    dropped = lookup.reset_drops_commits(git.cwd, commit, earlier.branch_in(git.cwd))
    return f"Drops the commits that {commit} lacks, and that no other branch or tag has" if dropped else None


def _cleaned(git: GitCall, earlier: Earlier, lookup: Lookup) -> str | None:
    paths = () if any(map(is_unknown, git.operands)) else git.operands
    forces = sum(word == "--force" or (word.count("f") if re.match(r"-\w", word) else 0) for word in git.words)
    cleaning = Cleaning(
        paths,
        excluded=git.values("-e", "--exclude"),
        untracked="-X" not in git.options,
        ignored=bool(git.options & {"-x", "-X"}),
        folders="-d" in git.options or bool(git.operands),
        repos=forces > 1,
    )
    lost = lookup.lost_by_cleaning(git.cwd, cleaning) or _written(git.cwd, paths, earlier, lookup)
    return f"Deletes uncommitted work or data in {listed(lost)}" if lost else None


def _lost_branches(git: GitCall, earlier: Earlier, lookup: Lookup, branches: Sequence[str]) -> str | None:
    branches = [branch for branch in branches if branch not in earlier.merged]
    if branches and earlier.commits and earlier.branch and lookup.cautious:
        raise CannotTell("an earlier step of the line makes a commit")
    lost = lookup.only_copies(git.cwd, branches) if branches else ()
    return f"Deletes the only branch that has the commits of {listed(lost)}" if lost else None
