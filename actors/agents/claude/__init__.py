"""Claude Code."""

from talkak.actors.agents.manifest import Parts, Vendor

VENDOR = Vendor(
    id="claude",
    name="Claude Code",
    install="npm install -g @anthropic-ai/claude-code",
    tested="2.1.358",
    prompt_flags=("--",),
    home_variable="CLAUDE_CONFIG_DIR",
    config_folders=(".claude",),
    shell_tools=("Bash", "Monitor", "PowerShell"),
    tool_words={"AskUserQuestion": "Question", "ExitPlanMode": "A plan to approve"},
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
