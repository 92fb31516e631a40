"""Masks the text in a stored model again, given as JSON."""

import json

from talkak.actors.common.masking.commands import mask_arguments, mask_command
from talkak.actors.common.masking.finding import mask

# Talkak opens or compares these, so they must stay as they are.
_REFERENCES = {
    "endpoint",
    "id",
    "key",
    "session",
    "cwd",
    "home",
    "transcript",
    "tree",
    "repo",
    "file",
    "paths",
    "target",
    "ref",
}


def mask_json(stored: str | bytes) -> str | None:
    """None if it holds no secret, or is no JSON."""
    try:
        before = json.loads(stored)
    except ValueError:
        return None
    after = _masked(before)
    return None if after == before else json.dumps(after, ensure_ascii=False, separators=(",", ":"))


def _masked(value: object) -> object:
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, list):
        return [_masked(one) for one in value]
    if not isinstance(value, dict):
        return value
    commands = {"command"}
    if value.get("syntax") == "shell" or value.get("kind") in ("command", "tool_started"):
        commands |= {"text", "detail", "summary"}

    def field(name: str, content: object) -> object:
        if name in commands and isinstance(content, str):
            return mask_command(content)
        if name == "flags" and isinstance(content, list):
            return mask_arguments(content)
        return content if name in _REFERENCES else _masked(content)

    return {name: field(name, content) for name, content in value.items()}
