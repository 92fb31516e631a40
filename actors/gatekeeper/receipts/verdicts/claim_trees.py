"""Which working trees a claim is about. A run is evidence only for the tree that it ran in."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from talkak.actors.gatekeeper.receipts.files.trees import holds


class Whereabouts(NamedTuple):
    home: str  # the tree that the agent was in at the start of its turn
    turn_at: float
    worked: Mapping[str, float]  # each tree whose files the session changed, with the start of the last such turn


def trees_of_claim(where: Whereabouts, ran_in: Sequence[str]) -> list[str]:
    """`ran_in` has the tree of each run that bears on the claim, oldest first."""
    latest = max(where.worked.values(), default=0)
    worked = [tree for tree, at in where.worked.items() if at == latest]
    if worked and latest >= where.turn_at:
        # A run at the top of a folder speaks for the repos inside it, unless they had their own.
        widened = [tree if tree in ran_in else _last_around(tree, ran_in) or tree for tree in worked]
        return list(dict.fromkeys(widened))
    usual = [tree for tree in ran_in if any(holds(tree, own) for own in (*worked, where.home))]
    return usual[-1:] or worked[:1] or list(ran_in[-1:]) or [where.home]


def _last_around(tree: str, ran_in: Sequence[str]) -> str | None:
    return next((outer for outer in reversed(ran_in) if holds(outer, tree)), None)
