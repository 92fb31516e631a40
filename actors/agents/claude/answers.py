"""What Claude Code's waiting hooks match, and what they print."""

MATCHERS = {"PreToolUse": "Bash|Monitor"}
STATUS_MESSAGES: dict[str, str] = {}
