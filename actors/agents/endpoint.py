"""What selects the server and the account that a conversation is sent to, in a form that holds no secret.

An `Endpoint` maps a variable, or a setting of the agent's, to `=VALUE` if that can be restored, or else to
`SALT:HASH`, which only tells whether a value is the same.
"""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from talkak.actors.agents.manifest import vendor

Endpoint = dict[str, str]

_HARMLESS_NAME = re.compile(
    r"(^|_)(URL|PORT|SOCKET|HOME|DIR|FILE|PROFILE|REGION|LOCATION|RESOURCE|PROJECT|ORGANIZATION|MODEL|USE|SKIP)(_|$)"
    r"|(?<!KEY)_ID$|_BETAS$|^GOOGLE_APPLICATION_CREDENTIALS$"
)
# A login or a query in an address, or a long run of letters and digits in its path, may be a key.
_MAY_HOLD_KEY = re.compile(r"://[^/]*@|\?|://[^/]+/.*[\w-]{20}")


def read_endpoint(agent: str, env: Mapping[str, str], arguments: list[str], cwd: Path) -> Endpoint:
    names, settings = vendor(agent).launch.endpoint_choices(env, arguments, cwd)
    variables = {name: f"={env[name]}" if _is_harmless(name, env[name]) else hashed(env[name]) for name in names}
    return variables | {_setting(name): hashed(_as_text(value)) for name, value in settings.items()}


def hashed(value: str, salt: str = "") -> str:
    salt = salt or os.urandom(16).hex()
    return f"{salt}:{hashlib.sha256(os.fsencode(salt + value)).hexdigest()}"


def restore_endpoint(
    agent: str, wanted: Endpoint, env: Mapping[str, str], arguments: list[str], cwd: Path
) -> tuple[dict[str, str], list[str]]:
    """`env` brought as near to `wanted` as can be, and the names of what still differs."""
    env = {**env, **{name: value[1:] for name, value in wanted.items() if value.startswith("=")}}
    while True:
        names = vendor(agent).launch.endpoint_choices(env, arguments, cwd).variables
        # One at a time, as a cloud's variables matter only while its switch is set.
        if not (extra := next((name for name in names if name not in wanted), None)):
            return env, differences(agent, wanted, env, arguments, cwd)
        del env[extra]


def differences(agent: str, wanted: Endpoint, env: Mapping[str, str], arguments: list[str], cwd: Path) -> list[str]:
    """The names of the variables and settings in which such a start would not be as `wanted`."""
    names, settings = vendor(agent).launch.endpoint_choices(env, arguments, cwd)
    now = {name: env[name] for name in names} | {_setting(name): _as_text(value) for name, value in settings.items()}
    return sorted(name for name in wanted.keys() | now.keys() if not _is_same(wanted.get(name), now.get(name)))


def _is_same(stored: str | None, value: str | None) -> bool:
    return stored is not None and value is not None and stored in (f"={value}", hashed(value, stored.partition(":")[0]))


def _is_harmless(name: str, value: str) -> bool:
    return bool(_HARMLESS_NAME.search(name)) and not _MAY_HOLD_KEY.search(value)


def _setting(name: str) -> str:
    return f"the setting {name}"


def _as_text(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str)
