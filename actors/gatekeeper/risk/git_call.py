"""The parts of a git command."""

import os
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from talkak.actors.common.shell import Command
from talkak.actors.common.shell.wrappers import after_options
from talkak.actors.gatekeeper.risk.arguments import split
from talkak.actors.gatekeeper.risk.lookup import is_unknown

_GLOBAL_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_VALUED = {
    "push": ("-o", "--push-option", "--repo", "--receive-pack"),
    "clean": ("-e", "--exclude"),
    "checkout": ("-b", "-B", "--orphan"),
    "switch": ("-c", "-C", "--create", "--orphan"),
    "restore": ("-s", "--source", "--pathspec-from-file"),
    "stash": ("-m", "--message"),
    "merge": ("-m", "--message"),
}


class GitCall(NamedTuple):
    cwd: str | None  # None if the repo is not known
    verb: str
    options: set[str]
    operands: list[str]
    words: Sequence[str]  # all that follows the verb
    writes: Sequence[str]  # the files that its output goes to

    def values(self, *options: str) -> list[str]:
        joined = [word.partition("=")[2] for word in self.words if "=" in word and word.partition("=")[0] in options]
        return [value for option, value in pairwise(self.words) if option in options] + joined


def read_git(command: Command, arguments: Sequence[str]) -> GitCall:
    start, cwd = after_options(arguments, 0, _GLOBAL_VALUED), command.cwd
    for option, folder in pairwise(arguments[:start]):
        if option == "-C":
            known = not is_unknown(folder) and (cwd or folder.startswith("/"))
            cwd = os.path.normpath(os.path.join(cwd or "", folder)) if known else None  # noqa: PTH118
    redirected = any(word.startswith(("--git-dir", "--work-tree")) for word in arguments[:start])
    if redirected or {"GIT_DIR", "GIT_WORK_TREE"} & {*command.env}:
        cwd = None
    verb, words = "".join(arguments[start : start + 1]), arguments[start + 1 :]
    options, operands = split(words, _VALUED.get(verb, ()))
    operands += ["$input"] * ("xargs" in command.wrappers)
    return GitCall(cwd, verb, options, operands, words, command.writes)
