"""Which variables and settings a resume restores, drops, or refuses over."""

import json

import pytest

from talkak.actors.agents.endpoint import read_endpoint, restore_endpoint

GATEWAY = {"ANTHROPIC_BASE_URL": "https://gateway.example/v1"}
BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1", "AWS_PROFILE": "work"}
VERTEX = {"CLAUDE_CODE_USE_VERTEX": "1", "CLOUD_ML_REGION": "europe-west1", "ANTHROPIC_VERTEX_PROJECT_ID": "shop"}
FOUNDRY = {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_RESOURCE": "shop"}
PROVIDER = ["-c", "model_provider=own", "-c", 'model_providers.own={base_url="http://own",env_key="OWN_KEY"}']


@pytest.fixture
def resumed(tmp_path):
    def resume(agent, then, now, flags=(), change=lambda: None):
        home = {"HOME": str(tmp_path)}
        endpoint = read_endpoint(agent, home | then, list(flags), tmp_path)
        assert "hush" not in json.dumps(endpoint)
        change()
        env, different = restore_endpoint(agent, endpoint, home | now, list(flags), tmp_path)
        return different or {name: value for name, value in env.items() if name != "HOME"}

    return resume


@pytest.mark.parametrize("then", [{}, GATEWAY, BEDROCK, VERTEX, FOUNDRY, {"CLAUDE_CONFIG_DIR": "/second"}])
@pytest.mark.parametrize(
    "now", [{}, {"ANTHROPIC_BASE_URL": "http://other", "CLAUDE_CODE_OAUTH_TOKEN": "hush"}, FOUNDRY]
)
def test_what_is_no_secret_comes_back_and_what_is_new_goes(resumed, then, now):
    assert resumed("claude", then, now) == then


def test_a_clouds_variables_are_left_alone_unless_it_serves_the_model(resumed):
    assert resumed("claude", {"AWS_PROFILE": "old"}, BEDROCK) == {"AWS_REGION": "eu-west-1", "AWS_PROFILE": "work"}


@pytest.mark.parametrize(
    ("agent", "name", "value", "flags"),
    [
        ("claude", "ANTHROPIC_AUTH_TOKEN", "hush", []),
        ("claude", "ANTHROPIC_CUSTOM_HEADERS", "X-Key: hush", []),
        ("claude", "ANTHROPIC_BASE_URL", "https://me:hush@gateway.example", []),
        ("claude", "ANTHROPIC_BASE_URL", f"https://gateway.example/{'hush' * 6}/v1", []),
        ("codex", "CODEX_API_KEY", "hush", []),
        ("codex", "OWN_KEY", "hush", PROVIDER),
    ],
)
def test_a_key_is_not_stored_and_must_be_the_same(resumed, agent, name, value, flags):
    assert resumed(agent, {name: value}, {name: value}, flags) == {name: value}
    assert resumed(agent, {name: value}, {}, flags) == resumed(agent, {name: value}, {name: "x"}, flags) == [name]


@pytest.mark.parametrize(
    ("agent", "file", "flags", "text", "named"),
    [
        ("claude", ".claude/settings.json", [], '{"env": {"ANTHROPIC_API_KEY": "hush"}}', "env.ANTHROPIC_API_KEY"),
        ("claude", "own.json", ["--settings=own.json"], '{"apiKeyHelper": "echo hush"}', "apiKeyHelper"),
        ("codex", ".codex/config.toml", [], 'openai_base_url = "http://hush"', "openai_base_url"),
        ("codex", ".codex/work.config.toml", ["-p", "work"], 'model_provider = "own"', "model_provider"),
    ],
)
def test_a_setting_that_came_or_went_is_named(resumed, tmp_path, agent, file, flags, text, named):
    (path := tmp_path / file).parent.mkdir(exist_ok=True)
    assert resumed(agent, {}, {}, flags, lambda: path.write_text(text)) == [f"the setting {named}"]
    assert resumed(agent, {}, {}, flags) == {}
    assert resumed(agent, {}, {}, flags, path.unlink) == [f"the setting {named}"]
