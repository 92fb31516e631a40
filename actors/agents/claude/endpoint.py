"""The variables and settings that choose Claude Code's server and account."""

import contextlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from talkak.actors.agents.claude.status_line import settings_files, without_flag
from talkak.actors.agents.launching import AWS_VARIABLES, Choices, set_variables

_OWN = (
    r"HOME|ANTHROPIC_(?!LOG$).*|CLAUDE_(SECURESTORAGE_)?CONFIG_DIR|CLAUDE_CODE_"
    r"(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_.*)|SKIP_.*_AUTH|OAUTH_.*|CUSTOM_OAUTH_URL|API_KEY_FILE_.*)"
)
# The rest of a switch's name -> the variables that then matter too.
_CLOUDS = {
    "BEDROCK|MANTLE|ANTHROPIC_AWS": AWS_VARIABLES,
    "VERTEX|ANTHROPIC_GOOGLE.*": r"CLOUD_ML_REGION|VERTEX_REGION_.*|G(OOGLE_)?CLOUD_PROJECT|GOOGLE_APPLICATION_CRE.*",
    "FOUNDRY": r"AZURE_(TENANT_ID|CLIENT_ID|CLIENT_SECRET|CONFIG_DIR)",
}
_SETTINGS = ("apiKeyHelper", "awsCredentialExport", "forceLoginMethod", "forceLoginOrgUUID")


def choices(env: Mapping[str, str], arguments: list[str], cwd: Path) -> Choices:
    settings: dict[str, Any] = {}
    given: dict[str, Any] = {}  # the variables that the settings set
    for layer in layers(env, arguments, cwd):
        settings |= {name: layer[name] for name in _SETTINGS if name in layer}
        given |= layer["env"] if isinstance(layer.get("env"), dict) else {}
    clouds = [
        names for switch, names in _CLOUDS.items() if set_variables({**env, **given}, f"CLAUDE_CODE_USE_({switch})")
    ]
    patterns = "|".join([_OWN, *clouds])
    # Another model is no other server.
    settings |= {f"env.{name}": given[name] for name in given if re.fullmatch(patterns, name) and "MODEL" not in name}
    return Choices(set_variables(env, _OWN, *clouds), settings)


def layers(env: Mapping[str, str], arguments: list[str], cwd: Path) -> list[dict[str, Any]]:
    """The one that outranks the others last. One that cannot be read is left for Claude Code to report."""
    sources: list[Path | str] = [*reversed(settings_files(arguments, cwd, env))]
    if flag := without_flag(arguments, "--settings")[1]:
        sources.append(flag if flag.lstrip().startswith("{") else cwd / flag)
    read = []
    for source in sources:
        with contextlib.suppress(OSError, ValueError):
            read.append(json.loads(source.read_bytes() if isinstance(source, Path) else source))
    return [layer for layer in read if isinstance(layer, dict)]
