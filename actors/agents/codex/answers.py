"""What Codex's waiting hooks match, and what they print."""

MATCHERS = {"PreToolUse": "^(Bash|request_user_input.*)$"}
STATUS_MESSAGES = {"PreToolUse": "Talkak may hold this for your approval: see the inbox (talkak inbox), or press Esc"}
