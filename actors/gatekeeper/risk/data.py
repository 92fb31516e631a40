"""Commands that drop the data of a database or a service."""

import re
from collections.abc import Sequence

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
_CONNECTION = ("-h", "-p", "-U", "--host", "--port", "--username")
_PUBLIC_URL = r"https://(?!localhost|127\.)[\w.-]+\.(?!(test|local|localhost)\b)[a-z]+(/|$)"


def drops(command: Command, program: str, arguments: Sequence[str]) -> bool:
    if program in DATABASES and _drops_by_query(command, program, arguments):
        return True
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
    return program in ("rails", "rake", "mix") and bool({"RAILS_ENV=test", "MIX_ENV=test"} & {*settings})


def _drops_by_query(command: Command, program: str, arguments: Sequence[str]) -> bool:
    if program in ("sqlite3", "duckdb") and re.match(r":memory:|/tmp/|/\(mktemp\)/", "".join(split(arguments)[1][:1])):
        return False
    texts = [text for source in (command, *command.fed_by) for text in (*source.argv[1:], source.stdin)]
    # What a query only quotes is no statement.
    queries = (re.sub(r"'[^']*'|--\s.*", " ", re.sub(r"^--\w+=|^-[ce](?=\w)", "", text)) for text in texts)
    return any(re.search(_DROPS, re.sub(_DROPPED_DATABASE, _unless_trial, query)) for query in queries)


def _unless_trial(statement: re.Match[str]) -> str:
    return ";" if names.is_trial(statement[1].partition(";")[0]) and statement[1].count(";") < 2 else statement[0]
