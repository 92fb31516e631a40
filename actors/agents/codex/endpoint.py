"""The variables and settings that choose Codex's server and account."""

import re
from collections.abc import Mapping
from pathlib import Path

from talkak.actors.agents.codex.settings import read_settings
from talkak.actors.agents.launching import AWS_VARIABLES, Choices, Word, set_variables

_OWN = r"HOME|CODEX_(HOME|SQLITE_HOME|API_KEY|ACCESS_TOKEN|OSS_.*)"
_SETTINGS = """model_provider openai_base_url chatgpt_base_url oss_provider forced_login_method
    forced_chatgpt_workspace_id"""
_PROVIDER_SETTINGS = """base_url env_key query_params http_headers env_http_headers experimental_bearer_token auth aws
    requires_openai_auth"""


def choices(env: Mapping[str, str], words: list[Word], cwd: Path) -> Choices:
    every = read_settings(env, words, cwd)
    name = every.get("model_provider", "openai")
    provider = every.get("model_providers", {}).get(name, {})
    settings = {key: every[key] for key in _SETTINGS.split() if key in every}
    settings |= {
        f"model_providers.{name}.{key}": provider[key] for key in _PROVIDER_SETTINGS.split() if key in provider
    }
    settings |= {word.flag: word.values for word in words if word.flag in ("--oss", "--local-provider")}
    keys = [provider.get("env_key", ""), *provider.get("env_http_headers", {}).values()]
    patterns = [_OWN, *map(re.escape, keys)]
    if name == "openai" or provider.get("requires_openai_auth"):
        patterns.append(r"OPENAI_.*")
    if "bedrock" in name or "aws" in provider:
        patterns.append(AWS_VARIABLES)
    return Choices(set_variables(env, *patterns), settings)
