"""What Talkak knows of each vendor's agent. A folder here has the name of the agent's command."""

AGENTS = ("claude", "codex")
