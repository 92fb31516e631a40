"""Codex."""

from talkak.actors.agents.manifest import Parts, Vendor

VENDOR = Vendor(
    id="codex",
    name="Codex",
    install="npm install -g @openai/codex",
    tested="0.177.4",
    prompt_flags=("--",),
    home_variable="CODEX_HOME",
    config_folders=(".codex",),
    shell_tools=("Bash",),
    tool_words={"request_user_input": "Question", "request_user_input_async": "Question", "apply_patch": "Edit"},
    hook_script="session_start.sh",
    parts=Parts(
        launch="launch",
        hooks="hooks",
        requests="hook_requests",
        dialogs="dialogs",
        live="signals",
        history="transcript",
        quota="gauges",
        one_shot="one_shot",
    ),
)
