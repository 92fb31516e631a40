"""From a command line to the reasons why it must wait."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from talkak.actors.common.shell import Command, parse, unwrap
from talkak.actors.common.shell.wrappers import SHELLS, program_name
from talkak.actors.gatekeeper.risk import data, forms, git
from talkak.actors.gatekeeper.risk.arguments import fits, split
from talkak.actors.gatekeeper.risk.delete_targets import replaced_by_template, targets
from talkak.actors.gatekeeper.risk.deletes import FRESH_FOLDER, Deletes
from talkak.actors.gatekeeper.risk.disk import Disk
from talkak.actors.gatekeeper.risk.earlier import Earlier
from talkak.actors.gatekeeper.risk.git_call import read_git
from talkak.actors.gatekeeper.risk.inner import Where, from_powershell, interprets, with_inner
from talkak.actors.gatekeeper.risk.lookup import Lookup
from talkak.actors.gatekeeper.risk.policy import Policy

DOWNLOADERS = {"curl", "wget", "fetch", "http", "https", "xh"}
_REHEARSALS = ("--help", "--version", "--dry-run", "--dry-run=client", "--dry-run=server", "--dryrun", "--snapshot")
MAX_REASONS = 5


class Hold(NamedTuple):
    rule: str  # a name from `[approvals] off`; "hold" for the user's own pattern, or "unchecked"
    reason: str


def risks(
    line: str,
    cwd: str,
    variables: Mapping[str, str],
    policy: Policy,
    *,
    powershell: bool = False,
    at_once: bool = False,
) -> list[str]:
    """Empty for an ordinary command. With `at_once`, it raises `LookNeeded` in place of a slow look at the disk."""
    disk = Disk(policy.file_mb, at_once=at_once)
    return [hold.reason for hold in holds(line, cwd, variables, policy, disk, powershell=powershell)]


def holds(
    line: str, cwd: str, variables: Mapping[str, str], policy: Policy, lookup: Lookup, *, powershell: bool = False
) -> list[Hold]:
    """`variables` holds the agent's HOME and the like."""
    try:
        known = {"TMPDIR": "/tmp", **variables, "$(mktemp)": FRESH_FOLDER}
        if checkout := lookup.checkout(cwd, policy.folders):
            known["$(git rev-parse --show-toplevel)"] = checkout
            policy = policy._replace(folders=[*policy.folders, checkout])
        judge = _LineJudge(policy, variables, lookup)
        parsed = parse(from_powershell(line) if powershell else line, cwd, known)
        found = [hold for command in parsed for hold in judge.next(list(with_inner(command, known)))]
    except (ValueError, OSError, RecursionError) as error:
        return [Hold("unchecked", f"Could not be checked: {error}")]
    # A file's name need not be valid text.
    return [Hold(rule, reason.encode(errors="replace").decode()) for rule, reason in dict.fromkeys(found)][:MAX_REASONS]


class _LineJudge:
    def __init__(self, policy: Policy, variables: Mapping[str, str], lookup: Lookup) -> None:
        self._policy, self._lookup, self._earlier = policy, lookup, Earlier()
        self._deletes = Deletes(policy, variables, self._earlier, lookup)

    def next(self, commands: Sequence[tuple[Command, Where]]) -> Iterator[Hold]:
        """Judge the line's next command, which comes with those that it starts."""
        for place, (command, where) in enumerate(commands):
            argv = _tool(command.argv)
            program, arguments = program_name(argv[0]).partition("@")[0], argv[1:]
            spellings = {" ".join(command.argv), " ".join((program, *arguments))}
            allowed = any(fnmatchcase(text, pattern) for text in spellings for pattern in self._policy.allow)
            if not allowed:
                for pattern in self._policy.hold:
                    if any(fnmatchcase(text, pattern) or fnmatchcase(text, f"{pattern} *") for text in spellings):
                        yield Hold("hold", f"Matches your rule `{pattern}`")
                broken = self._broken_rules(command, where, program, arguments)
                yield from (hold for hold in broken if hold.rule not in self._policy.off)
            # A wrapper changes only what its command changes.
            if place or len(commands) == 1 or allowed:
                self._earlier.add(command, program, arguments)
            if allowed and not place:
                return

    def _broken_rules(self, command: Command, where: Where, program: str, arguments: Sequence[str]) -> Iterator[Hold]:
        if where != "new container":
            yield from self._lost_files(command, where, program, arguments)
            if _runs_download(command):
                yield Hold("download_to_shell", "Runs a download as a script")
        if any(word in _REHEARSALS for word in arguments) or fits(forms.SHOWS_RECIPE, program, arguments):
            return
        if program == "git":
            call = read_git(command, arguments)
            rule = git.rule_of(call)
            if rule not in self._policy.off and (lost := git.loss(call, self._earlier, self._lookup)):
                yield Hold(rule, lost)
        jar = program == "java" and any(program_name(word).startswith("bfg") for word in arguments[:2])
        if jar or (fits(forms.REWRITE_HISTORY, program, arguments) and "--analyze" not in arguments):
            yield Hold("discard_work", "Rewrites the repo's history")
        if data.drops(command, program, arguments):
            yield Hold("drop_data", "Drops data")
        if _publishes(program, arguments):
            yield Hold("publish", "Publishes or deploys")

    def _lost_files(self, command: Command, where: Where, program: str, arguments: Sequence[str]) -> Iterator[Hold]:
        if "recursive_delete" not in self._policy.off:
            for target in targets(command, (program, *arguments)):
                if lost := self._deletes.loss(target._replace(remote=target.remote or where != "here"), command.cwd):
                    yield Hold("recursive_delete", f"Deletes {lost}")
                    return
            # The record does not show whether the file was there.
            replaced = replaced_by_template(program, arguments) if where == "here" and self._lookup.cautious else None
            looked_at = replaced and replaced.path in self._earlier.named
            if replaced and not looked_at and (lost := self._deletes.loss(replaced, command.cwd)):
                yield Hold("recursive_delete", f"Overwrites {lost}")


def _publishes(program: str, arguments: Sequence[str]) -> bool:
    operands = split(arguments, ("--filter", "-F"))[1]
    if program == "pnpm" and operands[:1] == ["deploy"] and len(operands) == 2:
        return False  # pnpm's own command, which copies a package into that folder
    return fits(forms.PUBLISH, program, arguments) or (program in forms.PUBLISH_BARE and not split(arguments)[1])


def _tool(argv: Sequence[str]) -> Sequence[str]:
    """Past package runners, and past the interpreter in `python manage.py flush` or `bash deploy.sh`."""
    argv = unwrap(argv)
    if argv[1:] and argv[0] in ("pnpm", "yarn", "bun") and argv[1] in forms.PACKAGE_TOOLS:
        return argv[1:]
    return argv[1:] if interprets(argv[0]) and argv[1:] and not argv[1].startswith("-") else argv


def _runs_download(command: Command) -> bool:
    argv = command.argv
    if argv[0].startswith(("$(", "`")):
        return _downloads(command.uses)
    if not (interprets(argv[0]) or argv[0] in ("source", ".")):
        return False
    own = argv[1 : argv.index("-") + 1] if "-" in argv else argv[1:]
    options, operands = split(own)
    if operands[:1] in ([], ["-"], ["/dev/stdin"]) or (command.program in SHELLS and "-s" in options):
        return _downloads((*command.fed_by, *command.uses))
    return operands[0].startswith(("$(", "<(", "`")) and _downloads(command.uses)


def _downloads(sources: Sequence[Command]) -> bool:
    pending, seen = list(sources), set()
    while pending:
        source = pending.pop()
        if source.program in DOWNLOADERS:
            return True
        if id(source) not in seen:
            seen.add(id(source))
            pending += (*source.fed_by, *source.uses)
    return False
