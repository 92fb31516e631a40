"""Finds the `<dk-summary>` and `<dk-node>` blocks in an agent's reply.

A tag is a block when JSON follows it. One in inline code, or in a code fence with other text, is talk about blocks.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

MAX_BLOCK_CHARACTERS = 20_000
MAX_BLOCKS = 100

Tag = Literal["dk-summary", "dk-node"]

_OPENING = re.compile(r"<(dk-summary|dk-node)>\s*(?:```(?:json)?\s*)?(?=[{\[])")
_CLOSING = re.compile(r"\s*(?:```\s*)?</dk-(?:summary|node)>")
_FENCE_LINE = re.compile(r"^[ \t]*(?:`{3,}|~{3,})[^`\n]*$", re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks in strings


@dataclass(frozen=True)
class Block:
    tag: str
    start: int
    end: int
    fields: dict[str, Any]  # empty if the block is malformed
    problem: str = ""  # why the block is malformed


def find_blocks(reply: str, tag: Tag | None = None) -> list[Block]:
    """The reply's first `MAX_BLOCKS` blocks, in order. Malformed blocks are included."""
    if "<dk-" not in reply:
        return []
    blocks = list(_scan(reply))
    examples = list(_example_fences(reply, blocks))
    return [
        block
        for block in blocks
        if tag in (None, block.tag) and not any(start < block.start < end for start, end in examples)
    ]


def without_blocks(reply: str) -> str:
    """The prose of a reply."""
    return _cut(reply, find_blocks(reply), 0, len(reply)).strip()


def _scan(reply: str) -> Iterator[Block]:
    position = 0
    for _ in range(MAX_BLOCKS):
        if not (opening := _OPENING.search(reply, position)):
            return
        block = _read(reply, opening)
        position = block.end
        before = reply[reply.rfind("\n", 0, block.start) + 1 : block.start]
        if before.count("`") % 2 == 0:
            yield block


def _read(reply: str, opening: re.Match[str]) -> Block:
    tag, start, inside = opening[1], opening.start(), opening.end()
    body = reply[inside : inside + MAX_BLOCK_CHARACTERS]
    try:
        fields, length = _DECODER.raw_decode(body)
    except (ValueError, RecursionError) as error:
        problem = f"it is not valid JSON ({getattr(error, 'msg', 'nested too deeply')})"
    else:
        closing = _CLOSING.match(reply, inside + length)
        if closing and isinstance(fields, dict):
            return Block(tag, start, closing.end(), fields)
        problem = "it is not one JSON object" if closing else f"</{tag}> does not follow its JSON"
    following = _OPENING.search(reply, inside)
    closed = reply.find(f"</{tag}>", inside, following.start() if following else len(reply))
    if closed - inside > MAX_BLOCK_CHARACTERS:
        problem = f"it is longer than the limit of {MAX_BLOCK_CHARACTERS:,} characters"
    return Block(tag, start, inside if closed < 0 else closed + len(f"</{tag}>"), {}, problem)


def _example_fences(reply: str, blocks: list[Block]) -> Iterator[tuple[int, int]]:
    lines = [line for line in _FENCE_LINE.finditer(reply) if not any(b.start < line.start() < b.end for b in blocks)]
    for opening, closing in zip(lines[::2], lines[1::2], strict=False):
        if _cut(reply, blocks, opening.end(), closing.start()).strip():
            yield opening.start(), closing.end()


def _cut(reply: str, blocks: list[Block], start: int, end: int) -> str:
    kept = []
    for block in blocks:
        if start <= block.start < end:
            kept.append(reply[start : block.start])
            start = block.end
    return "".join(kept) + reply[start:end]
