"""Rollouts as Codex 0.120 writes them. The end-to-end tests cover today's, with the real program."""

import json
import uuid

import zstandard

from talkak.proto.messages.actor import Check
from talkak.proto.messages.usage import UsageGet

PATCH = "*** Begin Patch\n*** Add File: c.txt\n+hello\n*** Update File: b.txt\n@@\n-a\n+z\n*** End Patch"


def tokens(total, last):
    usage = {"input_tokens": last, "cached_input_tokens": 30, "output_tokens": 10}
    return "event_msg", {
        "type": "token_count",
        "info": {"total_token_usage": {"total_tokens": total}, "last_token_usage": usage},
    }


def turn(folder):
    call = {"type": "function_call", "name": "exec_command", "arguments": '{"cmd": "make"}', "call_id": f"{folder}/1"}
    failed = {
        "type": "function_call_output",
        "call_id": f"{folder}/1",
        "output": "Process exited with code 2\nOutput:\nhi",
    }
    patch = {"type": "custom_tool_call", "name": "apply_patch", "input": PATCH, "call_id": f"{folder}/2"}
    applied = {
        "type": "custom_tool_call_output",
        "call_id": f"{folder}/2",
        "output": '{"output":"","metadata":{"exit_code":0}}',
    }
    return [
        ("turn_context", {"cwd": str(folder), "model": "gpt-old"}),
        ("event_msg", {"type": "user_message", "message": "go"}),
        *(("response_item", item) for item in (call, failed)),
        tokens(110, 100),
        *(("response_item", item) for item in (patch, applied)),
        tokens(110, 100),
        ("event_msg", {"type": "agent_message", "message": "done"}),
        tokens(320, 200),
    ]


def rollout(record, second, rows, **meta):
    session, stamp = str(uuid.uuid4()), f"2026-03-01T10:00:{second:02}Z"
    rows = [("session_meta", {"id": session, "cwd": str(record.folder), **meta}), *rows]
    path = record.talkak.codex_dir / "sessions/2026/03/01" / f"rollout-{session}.jsonl.zst"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"timestamp": stamp, "type": kind, "payload": payload}) + "\n" for kind, payload in rows)
    path.write_bytes(zstandard.compress("".join(lines).encode()))
    return session


def test_an_old_rollout_and_its_fork(record):
    first = rollout(record, 0, turn(record.folder))
    again = ("event_msg", {"type": "user_message", "message": "go"})
    fork = rollout(record, 9, [*turn(record.folder), again], forked_from_id=first)

    assert [(e.kind, e.text, e.path, e.outcome, e.output) for e in record.entries(first)] == [
        ("prompt", "go", "", None, ""),
        ("command", "make", "", "failed", "hi"),
        ("edit", "+hello", f"{record.folder}/c.txt", "ok", ""),
        ("edit", "@@\n-a\n+z", f"{record.folder}/b.txt", "ok", ""),
        ("reply", "done", "", None, ""),
    ]
    assert [entry.session for entry in record.entries(fork)] == [first] * 5 + [fork]
    (share,) = record.ask(UsageGet(project=record.project.id, by=["model"])).by["model"]
    assert (share.key, share.input, share.cache_read, share.output) == ("gpt-old", 240, 60, 20)


def test_damaged_compression_keeps_what_came_before(record):
    session = rollout(record, 0, [("event_msg", {"type": "user_message", "message": "go " * 100_000})])
    (path,) = record.talkak.codex_dir.rglob(f"*{session}*")
    path.write_bytes(path.read_bytes() + zstandard.compress(b"\n" * 200_000) + b"not zstd")
    assert [entry.kind for entry in record.entries(session)] == ["prompt"]
    assert "damaged compression" in str(record.talkak.call(Check(), to="transcript_scanner"))


def test_dynamic_tools_and_extensions_are_kept_without_their_images(record):
    answer = [{"type": "inputText", "text": "found"}]
    items = [
        {"type": "UserMessage", "content": [{"type": "text", "text": "go"}]},
        {"type": "EnteredReviewMode"},
        {"type": "DynamicToolCall", "tool": "look", "arguments": {"for": "it"}, "content_items": answer},
        {"type": "Extension", "kind": "image_gen.generation", "revisedPrompt": "a square", "result": "cG5n"},
    ]
    rows = [("event_msg", {"type": "item_completed", "item": item | {"id": str(uuid.uuid4())}}) for item in items]
    assert [(entry.tool, entry.text, entry.output) for entry in record.entries(rollout(record, 0, rows))] == [
        ("", "go", ""),
        ("look", "for: it", "found"),
        ("image_gen.generation", "revisedPrompt: a square", ""),
    ]
