"""Commands that drop the data of a database or a service."""

import re
from collections.abc import Sequence
from itertools import pairwise

from talkak.actors.common.shell import Command
from talkak.actors.gatekeeper.risk import forms, names
from talkak.actors.gatekeeper.risk.arguments import fits, split

DATABASES = {
    *("psql", "pgcli", "mysql", "mariadb", "sqlite3", "duckdb", "sqlcmd", "cockroach", "clickhouse-client", "cqlsh"),
    *("mongo", "mongosh", "redis-cli", "valkey-cli", "turso", "wrangler", "bq", "prisma"),
}
_DROPS = (
    r"(?i)\bdrop\s+(table|database|schema|keyspace|column|owned)\b|(^|[;\n])\s*truncate\s+[\w\"`]"
    r"|\bdelete\s+from\s+[\w.\"`]+\s*(;|$|\n(?!\s*(where|using)))"
    r"|\.(drop|dropDatabase)\(|\.(deleteMany|remove)\(\s*(\{\s*\})?\s*\)|(^|\n)flush(all|db)(\s|$)"
)
_DROPPED_DATABASE = r"(?i)\bdrop\s+database\s+(?:if\s+exists\s+)?(\S+)"
_EMPTIES_MODEL = (
    r"\b[A-Z]\w*(\.all|\.unscoped)?\.(delete|destroy)_all\b|::truncate\(|\.objects\.all\(\)\.delete\("
    r"|::query\(\)->(delete|truncate)\("
)
_ONLY_PLANNED = r"(?i)\bexplain\s+delete\b"
_ROLLED_BACK = r"(?is)\bbegin\s*;(?:(?!\b(?:commit|end)\b).){0,2000}?\brollback\s*(?:;|$)"
_FOR_TESTS = {"RAILS_ENV=test", "MIX_ENV=test", "APP_ENV=test", "APP_ENV=testing", "--env=test", "--env=testing"}
_CONNECTION = ("-h", "-p", "-U", "--host", "--port", "--username")
_PUBLIC_URL = r"https://(?!localhost|127\.)[\w.-]+\.(?!(test|local|localhost)\b)[a-z]+(/|$)"


def drops(command: Command, program: str, arguments: Sequence[str]) -> bool:
    if program in DATABASES and _drops_by_query(command, program, arguments):
        return True
    if fits(forms.APP_CONSOLES, program, arguments):
        empties = re.search(_EMPTIES_MODEL, " ".join([*arguments, command.stdin]))
        return bool(empties) and not _is_made_again(command, program, arguments)
    if program == "curl" or (program in ("gh", "glab") and "api" in arguments[:1]):
        deletes = re.search(r"(^| )(-\w*X ?|--(request|method)[ =])DELETE\b", " ".join(arguments))
        return bool(deletes) and (program != "curl" or any(re.match(_PUBLIC_URL, word) for word in arguments))
    return fits(forms.DROP_DATA, program, arguments) and not _is_made_again(command, program, arguments)


def _is_made_again(command: Command, program: str, arguments: Sequence[str]) -> bool:
    """True for a database of tests, and for a pod."""
    if program == "dropdb":
        return names.is_trial("".join(split(arguments, _CONNECTION)[1][-1:]))
    if program in ("kubectl", "oc"):
        return fits((f"{program} delete pod|pods|po|pod/*",), program, arguments) and "--all" not in arguments
    settings = [*arguments, *(f"{name}={value}" for name, value in command.env.items())]
    if program in ("docker", "docker-compose", "podman", "podman-compose"):
        files = _values(arguments, "-f", "--file") if "down" in arguments else []
        return bool(files) and all(names.is_trial(file.rpartition("/")[2]) for file in files)
    return program in ("rails", "rake", "mix", "artisan", "sail", "console") and bool(_FOR_TESTS & {*settings})


def _values(arguments: Sequence[str], *options: str) -> list[str]:
    return [value for option, value in pairwise(arguments) if option in options]


def _in_trial_database(program: str, arguments: Sequence[str]) -> bool:
    operands = split(arguments, (*_CONNECTION, "-c", "--command", "-f", "--file", "-v", "-d", "--dbname"))[1]
    database = "".join([*_values(arguments, "-d", "--dbname"), *operands][:1])
    return program == "psql" and bool(re.fullmatch(r"\w+", database)) and names.is_trial(database)


def _drops_by_query(command: Command, program: str, arguments: Sequence[str]) -> bool:
    if program in ("sqlite3", "duckdb") and re.match(r":memory:|/tmp/|/\(mktemp\)/", "".join(split(arguments)[1][:1])):
        return False
    texts = [text for source in (command, *command.fed_by) for text in (*source.argv[1:], source.stdin)]
    # What a query only quotes is no statement.
    queries = (re.sub(r"'[^']*'|--\s.*", " ", re.sub(r"^--\w+=|^-[ce](?=\w)", "", text)) for text in texts)
    return any(_drops_in(query, program, arguments) for query in queries)


def _drops_in(query: str, program: str, arguments: Sequence[str]) -> bool:
    query = re.sub(_ONLY_PLANNED, "", re.sub(_DROPPED_DATABASE, _unless_trial, query))
    if program in ("psql", "sqlite3"):  # MySQL commits at each DROP or TRUNCATE
        query = re.sub(_ROLLED_BACK, ";", query)
    if not re.search(_DROPS, query):
        return False
    return (
        bool(re.search(_DROPPED_DATABASE, query))
        or "\\c" in " ".join(arguments)
        or not _in_trial_database(program, arguments)
    )


def _unless_trial(statement: re.Match[str]) -> str:
    return ";" if names.is_trial(statement[1].partition(";")[0]) and statement[1].count(";") < 2 else statement[0]
