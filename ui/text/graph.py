"""Nodes and origins as people and agents read them, the same in the window, the CLI and MCP."""

import re

from talkak.proto.errors import Invalid
from talkak.proto.messages.commits import Origin
from talkak.proto.messages.graph import Neighbourhood, Node, Thing
from talkak.ui.text.moments import minute

# An edge's type, as read from its target.
_BACKWARDS = {
    "follows": "followed by",
    "touches": "touched by",
    "supersedes": "superseded by",
    "resolves": "resolved by",
    "relates": "relates",
    "cites": "cited by",
    "contains": "part of",
    "fixed_by": "fixed",
    "asked_in": "was asked",
    "edited": "edited for",
    "made_in": "made",
    "claimed_in": "claimed",
    "arose_in": "gave rise to",
}
_BASES = {"edit": "its edit added the line", "command": "its command wrote the line", "commit": "it made the commit"}


def standing(node: Node) -> str:
    marks = (node.provenance, "stale" if node.stale else "", "" if node.status == "current" else node.status)
    return ", ".join(filter(None, marks))


def cited(node: Node) -> str:
    e = node.evidence
    command = e.command and f"`{e.command[:300]}`" + (f" ({e.outcome})" if e.outcome else "")
    return "; ".join(filter(None, (e.commit and f"commit {e.commit[:10]}", command, e.path)))


def relations(found: Neighbourhood) -> list[tuple[Thing, str, Thing]]:
    """Each thing but the centre, after the nearer one and the edge that lead to it."""
    order = {thing.ref: number for number, thing in enumerate(found.things)}
    leading: dict[str, tuple[int, str]] = {}
    for edge in found.edges:
        outward = order[edge.source] < order[edge.target]
        near, far = (edge.source, edge.target) if outward else (edge.target, edge.source)
        way = (order[near], edge.type.replace("_", " ") if outward else _BACKWARDS[edge.type])
        leading[far] = min(way, leading.get(far, way))
    ways = sorted((leading[thing.ref], order[thing.ref]) for thing in found.things[1:])
    return [(found.things[near], name, found.things[number]) for (near, name), number in ways]


def split_place(place: str) -> tuple[str, int]:
    # Compilers and linters add a column, and grep a colon.
    if not (found := re.fullmatch(r"(.+?):([1-9][0-9]{0,8})(?::[0-9]+)?:?", place, re.DOTALL)):
        raise Invalid(f"{place[:200]!r} is not FILE:LINE. Give a file and a line from 1, such as src/app.py:42.")
    return found[1], int(found[2])


def origin_parts(origin: Origin) -> list[tuple[str, str]]:
    """Each is a heading and its text."""
    commit = origin.commit and f"{origin.commit[:10]}  {origin.title}  ({origin.author}, {minute(origin.at or 0)})"
    session = origin.session and f"{origin.session}  ({_BASES[origin.basis or 'commit']})"
    rows = [
        ("Line", origin.text.strip() or "(blank)"),
        ("Commit", commit),
        ("Session", session),
        ("Prompt", origin.prompt),
    ]
    for receipt in origin.receipts:
        ran = f"  [{receipt.command}: {receipt.outcome}]" if receipt.command else ""
        now = "" if receipt.verdict == receipt.first_verdict else f"  (now {receipt.verdict})"
        rows.append(("Receipt", f"{receipt.first_verdict}: {receipt.claim}{ran}{now}"))
    return [(name, value or "unknown") for name, value in rows]


def origin_text(origin: Origin) -> str:
    lines = [f"{name:<8} " + value.replace("\n", "\n" + " " * 9) for name, value in origin_parts(origin)]
    return "\n".join(filter(None, (*lines, origin.note)))
