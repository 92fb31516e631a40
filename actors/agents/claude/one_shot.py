"""`claude -p` with no tools, hooks, memory files or transcript."""

import json
import re

from talkak.actors.agents.claude.policy import read_policy
from talkak.actors.agents.one_shot import Shot, ShotFailed

LOGIN = "claude auth login"
BILLED_KEYS = ("ANTHROPIC_API_KEY",)

# Not --bare, which never reads a subscription's login.
_FLAGS = ("--output-format", "json", "--tools", "", "--no-session-persistence", "--safe-mode")
_VARIABLES = {
    "CLAUDE_CODE_MAX_RETRIES": "2",  # or a limit would show as a timeout
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in the text would send that file
    "MAX_THINKING_TOKENS": "0",
}


async def ask(shot: Shot) -> str:
    # The user's settings may put back a key that was taken out of the environment.
    blanked = {key: "" for key in BILLED_KEYS if shot.without_keys}
    settings = json.dumps({"disableAllHooks": True, "env": _VARIABLES | blanked})
    options: tuple[str, ...] = (f"--model={shot.model}", "--settings", settings, "--system-prompt", shot.instructions)
    options += ("--strict-mcp-config",) * read_policy().mcp
    done = await shot.run("-p", *_FLAGS, *options, stdin=shot.prompt)
    try:
        result = json.loads(done.stdout)
    except ValueError:
        raise ShotFailed("other", done.stderr or f"it ended with code {done.code}") from None
    if isinstance(result, list):  # with `verbose` in the user's settings, every message is printed
        result = result[-1]
    text, status = str(result.get("result") or ""), result.get("api_error_status")
    if not result.get("is_error"):
        return text
    if status == 401 or re.search(r"/login|not logged in", text, re.IGNORECASE):
        raise ShotFailed("login", text)
    raise ShotFailed("limit" if status == 429 or re.search(r"(usage|your \w*) ?limit", text) else "other", text)
