"""Git commands that lose work, here or on a remote."""

import os
from collections.abc import Sequence
from itertools import pairwise

from talkak.actors.common.shell.wrappers import after_options
from talkak.actors.gatekeeper.risk.arguments import split

_GLOBAL_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_VALUED = {
    "push": ("-o", "--push-option", "--repo", "--receive-pack"),
    "clean": ("-e", "--exclude"),
    "checkout": ("-b", "-B", "--orphan"),
    "switch": ("-c", "-C", "--create", "--orphan"),
    "restore": ("-s", "--source"),
    "stash": ("-m", "--message"),
}
_FORCE = {"-f", "--force"}


def broken_rule(arguments: Sequence[str], cwd: str | None) -> str | None:
    start = after_options(arguments, 0, _GLOBAL_VALUED)
    if start >= len(arguments):
        return None
    for option, folder in pairwise(arguments[:start]):
        cwd = os.path.join(cwd or "", folder) if option == "-C" else cwd  # noqa: PTH118
    verb = arguments[start]
    options, operands = split(arguments[start + 1 :], _VALUED.get(verb, ()))
    if options & {"-n", "--dry-run", "-h", "--help"}:
        return None
    if verb == "push":
        forced = options & {*_FORCE, "--force-with-lease", "--mirror", "-d", "--delete", "--prune"}
        return "force_push" if forced or any(ref[:1] in ("+", ":") and ref[1:] for ref in operands) else None
    return "discard_work" if _discards(verb, options, operands, cwd) else None


def _discards(verb: str, options: set[str], operands: list[str], cwd: str | None) -> bool:
    match verb:
        case "reset":
            return "--hard" in options
        case "clean":
            return bool(options & _FORCE)
        case "checkout":
            # `--ours` and `--theirs` settle a conflict; both sides are committed.
            names_files = len(operands) > 1 or any("--" in options or _is_file(word, cwd) for word in operands)
            return bool(options & _FORCE) or (names_files and not options & {"--ours", "--theirs"})
        case "switch":
            return bool(options & {*_FORCE, "--discard-changes"})
        case "restore":
            return bool(options & {"-W", "--worktree"}) or not options & {"-S", "--staged", "--ours", "--theirs"}
        case "stash":
            return operands[:1] in (["drop"], ["clear"])
        case "worktree":
            return operands[:1] == ["remove"] and bool(options & _FORCE)
        case "rm":
            return bool(options & _FORCE) and "--cached" not in options
    return False


def _is_file(word: str, cwd: str | None) -> bool:
    return word.startswith((".", ":")) or "*" in word or os.path.lexists(f"{cwd}/{word}")
