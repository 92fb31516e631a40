"""`codex exec` with no tools, hooks, MCP servers or rollout.

No flag does that but `--ignore-user-config`, which drops the user's provider too. So each source of tools is switched
off by name, and since Codex refuses a name that it does not know, it is asked first what it has.
"""

import asyncio
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from talkak.actors.agents.one_shot import Shot, ShotFailed

LOGIN = "codex login"
BILLED_KEYS = ("CODEX_API_KEY",)

_FEATURES_OFF = {
    *("hooks", "shell_tool", "unified_exec", "shell_snapshot", "apps", "plugins", "browser_use", "computer_use"),
    *("goals", "image_generation", "multi_agent", "sleep_tool", "tool_suggest", "view_image", "memories"),
    "unbounded_connection_retries",
}
_SETTINGS = (
    "notify=[]",
    'approval_policy="never"',
    'web_search="disabled"',
    'model_reasoning_effort="low"',
    "project_doc_max_bytes=0",
    "agents.enabled=false",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
)
# A model's entry in the catalog gives it tools of its own.
_NO_TOOLS: dict[str, object] = {"tool_mode": None, "apply_patch_tool_type": None, "experimental_supported_tools": []}
_SMALL_MODEL = re.compile(r"-(luna|mini|nano)\b")


async def ask(shot: Shot) -> str:
    features, servers, catalog = await asyncio.gather(
        _query(shot, "features", "list"), _query(shot, "mcp", "list", "--json"), _query(shot, "debug", "models")
    )
    models = json.loads(catalog)["models"]
    files = {
        "model_catalog_json": json.dumps({"models": [model | _NO_TOOLS for model in models]}),
        "model_instructions_file": shot.instructions,
    }
    for key, content in files.items():
        (shot.folder / key).write_text(content)
    servers_off = ",".join(f"{json.dumps(server['name'])}={{enabled=false}}" for server in json.loads(servers))
    model = shot.model or _small_model(shot, models)
    done = await shot.run(
        *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"),
        *(f"--disable={name}" for name in re.findall(r"(?m)^\w+", features) if name in _FEATURES_OFF),
        *(f"--config={setting}" for setting in (*_SETTINGS, f"mcp_servers={{{servers_off}}}")),
        *(f"--config={key}={json.dumps(str(shot.folder / key), ensure_ascii=False)}" for key in files),
        *([f"--model={model}"] if model else []),
        "-",
        stdin=shot.prompt,
    )
    events = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    said = [item["text"] for event in events if (item := event.get("item", {})).get("type") == "agent_message"]
    if said and not done.code:
        return str(said[-1])
    words = next((e["error"]["message"] for e in events if e["type"] == "turn.failed"), done.stderr or "no answer")
    if re.search(r"\b401\b|Missing environment variable|(log|sign) ?in\b", words):
        raise ShotFailed("login", words)
    raise ShotFailed("limit" if re.search(r"\b429\b|usage limit|[Qq]uota", words) else "other", words)


async def _query(shot: Shot, *arguments: str) -> str:
    done = await shot.run(*arguments)
    if done.code:
        raise ShotFailed("other", done.stderr)
    return done.stdout


def _small_model(shot: Shot, models: list[dict[str, Any]]) -> str:
    """Empty if the user has chosen a model of another provider, which the catalog does not speak for."""
    config = Path(shot.env.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    chosen = tomllib.loads(config.read_text(encoding="utf-8-sig")) if config.exists() else {}
    if "model" in chosen and chosen.get("model_provider", "openai") != "openai":
        return ""
    listed = (model["slug"] for model in models if model.get("visibility") == "list")
    return str(next(filter(_SMALL_MODEL.search, listed), ""))
