"""From a command line to the reasons why it must wait."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from talkak.actors.common.shell import Command, parse, unwrap
from talkak.actors.common.shell.wrappers import SHELLS, after_options, program_name
from talkak.actors.gatekeeper.risk import deletes, forms, git
from talkak.actors.gatekeeper.risk.arguments import fits, split
from talkak.actors.gatekeeper.risk.policy import Policy

_WORDS = {
    "force_push": "Overwrites or deletes history on a remote",
    "discard_work": "Discards uncommitted work",
    "drop_data": "Drops data",
    "publish": "Publishes or deploys",
    "download_to_shell": "Runs a download as a script",
}
_DATABASES = {
    *("psql", "pgcli", "mysql", "mariadb", "sqlite3", "duckdb", "sqlcmd", "cockroach", "clickhouse-client", "cqlsh"),
    *("mongo", "mongosh", "redis-cli", "valkey-cli", "turso", "wrangler", "bq", "prisma"),
}
_DROPS = (
    r"(?i)\bdrop\s+(table|database|schema|keyspace|column|owned)\b|(^|[;\n])\s*truncate\s+[\w\"`]"
    r"|\bdelete\s+from\s+[\w.\"`]+\s*(;|$|\n(?!\s*(where|using)))"
    r"|\.(drop|dropDatabase)\(|\.(deleteMany|remove)\(\s*(\{\s*\})?\s*\)|(^|\n)flush(all|db)(\s|$)"
)
_DOWNLOADERS = {"curl", "wget", "fetch", "http", "https", "xh"}
_INTERPRETERS = {"python", "node", "ruby", "perl", "php"}
_SSH_VALUED = [f"-{letter}" for letter in "bcDEeFIiJLlmOopQRSWw"]
_EXEC_VALUED = ("-e", "-u", "-w", "--env", "--env-file", "--user", "--workdir", "--index")
_REHEARSALS = ("--help", "--version", "--dry-run", "--dry-run=client", "--dry-run=server", "--dryrun", "--snapshot")
MAX_REASONS = 5


class Hold(NamedTuple):
    rule: str  # a name from `[approvals] off`; "hold" for the user's own pattern, or "unchecked"
    reason: str


def risks(line: str, cwd: str, variables: Mapping[str, str], policy: Policy, *, powershell: bool = False) -> list[str]:
    """Empty for an ordinary command. `variables` holds the agent's HOME and the like."""
    return [hold.reason for hold in holds(line, cwd, variables, policy, powershell=powershell)]


def holds(line: str, cwd: str, variables: Mapping[str, str], policy: Policy, *, powershell: bool = False) -> list[Hold]:
    try:
        checkout = deletes.granted_root(cwd, policy.folders)
        known = {**variables, "$(mktemp)": deletes.FRESH_FOLDER}
        if checkout:
            known["$(git rev-parse --show-toplevel)"] = checkout
            policy = policy._replace(folders=[*policy.folders, checkout])
        parsed = parse(_from_powershell(line) if powershell else line, cwd, known)
        commands = [inner for outer in parsed for one in _with_powershell(outer, known) for inner in _with_remote(one)]
        reasons = [reason for command in commands for reason in _reasons(command, policy)]
    except (ValueError, OSError, RecursionError) as error:
        return [Hold("unchecked", f"Could not be checked: {error}")]
    return list(dict.fromkeys(reasons))[:MAX_REASONS]


def _reasons(command: Command, policy: Policy) -> Iterator[Hold]:
    argv = _tool(command.argv)
    program, arguments = program_name(argv[0]).partition("@")[0], argv[1:]
    spellings = {" ".join(command.argv), " ".join((program, *arguments))}
    if any(fnmatchcase(text, pattern) for text in spellings for pattern in policy.allow):
        return
    for pattern in policy.hold:
        if any(fnmatchcase(text, pattern) or fnmatchcase(text, f"{pattern} *") for text in spellings):
            yield Hold("hold", f"Matches your rule `{pattern}`")
    if "recursive_delete" not in policy.off and (
        lost := deletes.danger(command, argv, policy.folders, policy.deletable)
    ):
        yield Hold("recursive_delete", f"Deletes {lost}")
    yield from (
        Hold(rule, _WORDS[rule]) for rule in _broken_rules(command, program, arguments) if rule not in policy.off
    )


def _broken_rules(command: Command, program: str, arguments: Sequence[str]) -> Iterator[str]:
    if _runs_download(command):
        yield "download_to_shell"
    if program == "git" and (rule := git.broken_rule(arguments, command.cwd)):
        yield rule
    if any(word in _REHEARSALS for word in arguments) or (program == "make" and "-n" in arguments):
        return
    if fits(forms.DROP_DATA, program, arguments) or _drops_by_query(command, program):
        yield "drop_data"
    if fits(forms.PUBLISH, program, arguments) or (program in forms.PUBLISH_BARE and not split(arguments)[1]):
        yield "publish"


def _tool(argv: Sequence[str]) -> Sequence[str]:
    """Past package runners, and past the interpreter in `python manage.py flush` or `bash deploy.sh`."""
    argv = unwrap(argv)
    if argv[1:] and argv[0] in ("pnpm", "yarn", "bun") and argv[1] in ("prisma", "vercel", "wrangler", "rimraf"):
        return argv[1:]
    return argv[1:] if _interprets(argv[0]) and argv[1:] and not argv[1].startswith("-") else argv


def _interprets(word: str) -> bool:
    return program_name(word) in SHELLS or program_name(word).rstrip("0123456789.") in _INTERPRETERS


def _from_powershell(line: str) -> str:
    from talkak.actors.gatekeeper.risk.powershell import as_sh  # other lines need not wait for its patterns to compile

    return as_sh(line)


def _with_powershell(command: Command, variables: Mapping[str, str]) -> Iterator[Command]:
    """The command, and what it runs if it is `pwsh -Command ...`."""
    yield command
    if command.program in ("pwsh", "powershell"):
        options = [place for place, word in enumerate(command.argv) if word[1:] and "-command".startswith(word.lower())]
        line = " ".join(command.argv[options[0] + 1 :]) if options else ""
        for inner in parse(_from_powershell(f"{line}\n{command.stdin}"), command.cwd or "", variables):
            yield inner if command.cwd else inner._replace(cwd=None)


def _with_remote(command: Command) -> Iterator[Command]:
    """The command, and what it runs on another machine or in a container, where no path is the project's."""
    yield command
    argv, inner = command.argv, ""
    if command.program == "ssh":
        inner = " ".join(argv[after_options(argv, 1, _SSH_VALUED) + 1 :]) or command.stdin
    elif command.program in ("docker", "docker-compose", "podman", "kubectl") and "exec" in argv:
        import shlex

        start = argv.index("--") if "--" in argv else after_options(argv, argv.index("exec") + 1, _EXEC_VALUED)
        inner = shlex.join(argv[start + 1 :])
    for remote in parse(inner) if inner else ():
        yield remote._replace(cwd=None, stdin=remote.stdin or command.stdin, fed_by=remote.fed_by or command.fed_by)


def _drops_by_query(command: Command, program: str) -> bool:
    if program not in _DATABASES:
        return False
    texts = [text for source in (command, *command.fed_by) for text in (*source.argv[1:], source.stdin)]
    # What a query only quotes is no statement.
    queries = (re.sub(r"'[^']*'|--\s.*", " ", re.sub(r"^--\w+=|^-[ce](?=\w)", "", text)) for text in texts)
    return any(re.search(_DROPS, query) for query in queries)


def _runs_download(command: Command) -> bool:
    argv = command.argv
    if argv[0].startswith(("$(", "`")):
        return _downloads(command.uses)
    if not (_interprets(argv[0]) or argv[0] in ("source", ".")):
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
        if source.program in _DOWNLOADERS:
            return True
        if id(source) not in seen:
            seen.add(id(source))
            pending += (*source.fed_by, *source.uses)
    return False
