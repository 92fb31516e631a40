"""Rollouts from before Codex stored completed items. Messages have no ids there, and a fork repeats them all."""

import json
import re
import zlib
from collections.abc import Iterator
from pathlib import PurePath

from talkak.actors.agents.codex import patches
from talkak.actors.agents.codex.tool_results import PATCH_TOOL, SHELL_TOOL, command_line, response
from talkak.actors.agents.json_lines import Row
from talkak.actors.agents.transcript import Item, Result, TranscriptStep, spelled_out, text_of

_SHELL_FUNCTIONS = {"shell", "shell_command", "exec_command"}  # the model's names for the one shell tool
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,9})$", re.MULTILINE)


def read(kind: str, payload: Row, memory: Row) -> Iterator[Item]:
    event = payload.get("type")
    if kind == "turn_context":
        memory["model"], memory["cwd"] = payload.get("model"), payload.get("cwd", "")
    elif kind == "event_msg" and event in ("user_message", "agent_message"):
        # A message is known by all the messages that led to it.
        memory["chain"] = zlib.crc32(payload["message"].encode(), memory.get("chain", 0))
        key = f"{memory['family']}/{memory['chain']}"
        if event == "user_message":
            yield TranscriptStep(key, "prompt", payload["message"])
        else:
            yield TranscriptStep(key, "reply", payload["message"], final=payload.get("phase") != "commentary")
    elif event == "token_count" and payload.get("info") and not memory.get("itemized"):
        # The row repeats without a new response, but then the running total has not moved.
        total = payload["info"]["total_token_usage"]["total_tokens"]
        if total != memory.get("total"):
            memory["total"] = total
            key = f"{memory['family']}/{memory.get('chain')}/{total}"
            yield response(key, memory.get("model"), payload["info"]["last_token_usage"])
    elif event in ("function_call", "custom_tool_call"):
        yield from _call(payload, memory)
    elif event in ("function_call_output", "custom_tool_call_output"):
        key = str(payload["call_id"])
        for part in [key, *(f"{key}/{number}" for number in range(1, memory.pop(key, 1)))]:
            yield _result(part, text_of(payload["output"]))


def _call(payload: Row, memory: Row) -> Iterator[TranscriptStep]:
    key, tool = str(payload["call_id"]), payload["name"]
    given = json.loads(payload["arguments"]) if "arguments" in payload else {"input": payload["input"]}
    if tool in _SHELL_FUNCTIONS:
        yield TranscriptStep(
            key, "command", command_line(given.get("cmd") or given["command"]), tool=SHELL_TOOL, outcome="running"
        )
    elif tool == PATCH_TOOL:
        sections = list(patches.sections(given["input"]))
        memory[key] = len(sections)
        for number, (_, name, lines) in enumerate(sections):
            path = str(PurePath(memory.get("cwd", ""), name))
            yield TranscriptStep(f"{key}/{number}" if number else key, "edit", "\n".join(lines), path, tool, "running")
    else:
        yield TranscriptStep(key, "tool", spelled_out(given), tool=tool, outcome="running")


def _result(key: str, output: str) -> Result:
    code = None
    if output.startswith('{"output":'):
        wrapped = json.loads(output)
        output, code = wrapped["output"], wrapped.get("metadata", {}).get("exit_code")
    elif exited := _EXIT_CODE.search(output.partition("\nOutput:\n")[0]):
        output, code = output.partition("\nOutput:\n")[2], int(exited[1])
    return Result(key, "failed" if code else "ok", output, code)
