"""Codex."""

from talkak.actors.agents.manifest import Parts, Vendor

VENDOR = Vendor(
    id="codex",
    name="Codex",
    install="npm install -g @openai/codex",
    prompt_flags=("--",),
    home_variable="CODEX_HOME",
    config_folders=(".codex",),
    parts=Parts(
        launch="launch",
        hooks="hook_replies",
        requests="hook_requests",
        dialogs="dialogs",
        live="signals",
        history="transcript",
        quota="gauges",
        one_shot="one_shot",
    ),
)
