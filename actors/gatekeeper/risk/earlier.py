"""What the earlier steps of a line change before a later one runs. The disk shows none of it yet."""

# ruff: noqa: PTH118 (importing pathlib would cost a hook 3 ms)

import os
from collections.abc import Sequence

from talkak.actors.common.shell import Command
from talkak.actors.gatekeeper.risk.arguments import split
from talkak.actors.gatekeeper.risk.git_call import GitCall, read_git

# Apart from a redirection, these leave nothing in a checkout that could be lost.
_WRITE_NOTHING = """: [ basename cat cd cmp cut date diff dirname du echo exit export false file find gh grep head jq
    kill ls mkdir mktemp pkill popd printf ps pushd pwd realpath rg rm rmdir set sleep sort stat tail test tr tree true
    uniq wc which"""
_GIT_WRITES = ("apply", "am", "mv", "merge-file", "clone", "init")
_GIT_COMMITS = ("commit", "cherry-pick", "revert", "am")


class Earlier:
    def __init__(self) -> None:
        self.written: list[str] = []  # the files that are known to be written
        self.may_write = False  # a step may write any file
        self.moved: list[tuple[str, str]] = []  # from, to
        self.branch: str | None = None  # the branch that a step switches to; "$" if its name is not known
        self._switched_in: str | None = None
        self.commits = False
        self.merged: set[str] = set()  # the branches that are merged or pushed, unless the line has stopped
        self.stashed_in: str | None = None  # where all changes of tracked files have just been stashed
        self.committed_in: str | None = None  # where they have just been committed, unless the line has stopped
        self._all_staged = False
        self.named: set[str] = set()  # the words of the steps, which may have looked at a file or saved it
        self.stashes = False
        self.stash_applied = False

    def branch_in(self, cwd: str | None) -> str | None:
        """A switch in another folder may or may not be one in this repo."""
        return "$" if self.branch and cwd != self._switched_in else self.branch

    def add(self, command: Command, program: str, arguments: Sequence[str]) -> None:
        written, writes_any = [path for path in command.writes if not path.startswith("/dev/")], False
        if program == "git":
            writes_any = self._add_git(read_git(command, arguments), command.then == "&&")
        elif program in ("cp", "mv", "tee", "touch"):
            operands = split(arguments)[1]
            written += operands[-1:] if program in ("cp", "mv") else operands
            if program == "mv":
                self.moved += [(_path(command, one), _path(command, operands[-1])) for one in operands[:-1]]
        elif program == "sed":
            writes_any = bool(split(arguments)[0] & {"-i", "--in-place"})
        elif program == "gh" and {"checkout", "merge"} & {*arguments[:2]}:
            self.branch = "$"
        else:
            writes_any = program not in _WRITE_NOTHING.split()
        self.written += [_path(command, path) for path in written]
        self.may_write |= writes_any
        self.named.update(arguments)
        if command.then != "&&":
            self.merged.clear()
            self.committed_in, self._all_staged = None, False
            self.stash_applied = False

    def _add_git(self, git: GitCall, must_succeed: bool) -> bool:
        """True if it may leave uncommitted changes."""
        verb, options, operands = git.verb, git.options, git.operands
        self.commits |= verb in _GIT_COMMITS
        self._all_staged |= verb == "add" and bool(options & {"-A", "--all"}) and not operands
        whole_commit = verb == "commit" and len(operands) <= ("-m" in options) and "--dry-run" not in options
        if whole_commit and (self._all_staged or options & {"-a", "--all"}):
            self.committed_in = git.cwd
        if verb in ("checkout", "switch") and "--" not in options and operands != ["."]:
            self._switched_in = git.cwd
            named = git.values("-b", "-B", "-c", "-C", "--create", "--orphan") or operands
            self.branch = named[0] if len(named) == 1 and named[0] != "-" and must_succeed else "$"
        elif (verb == "rebase" and operands[1:]) or (verb == "branch" and options & {"-m", "-M"}):
            self.branch = "$"
        elif verb in ("merge", "push") and not options & {"--squash", "--no-commit", "-d", "--delete"}:
            self.merged.update(operands)
        elif verb == "stash" and operands[:1] in (["pop"], ["apply"]):
            self.stashed_in, self.stash_applied = None, operands == ["apply"]
            return True
        elif verb == "stash" and operands[:1] in ([], ["push"], ["save"]):
            self.stashes = True
            if (operands[:1] == ["save"] or operands in ([], ["push"])) and options <= {"-m", "-q", "-u", "--message"}:
                self.stashed_in = git.cwd
        undoes_commits = verb == "reset" and operands not in ([], ["HEAD"], ["."]) and not options & {"--hard", "--"}
        return verb in _GIT_WRITES or undoes_commits or bool(options & {"--squash", "--no-commit"})


def _path(command: Command, word: str) -> str:
    return os.path.normpath(os.path.join(command.cwd or "$PWD", word))
