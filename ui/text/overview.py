"""The tiles of the overview, the same in the window and the CLI."""

from collections.abc import Iterable

from talkak.proto.messages.cards import Card
from talkak.proto.messages.gauges import Context
from talkak.proto.messages.receipts import Receipt
from talkak.proto.messages.status import PaneStatus, needs_user
from talkak.proto.messages.tasks import Task
from talkak.proto.messages.workspace import Workspace
from talkak.ui.text.receipts import rank
from talkak.ui.text.waits import wait_order


class Tile(PaneStatus):
    project_name: str
    name: str
    needs_user: bool
    trouble: bool  # at rest with a contradicted claim, or in a task that has failed
    headline: str
    card: Card | None
    receipt: Receipt | None
    context_percent: float | None


def tiles(
    workspace: Workspace,
    statuses: Iterable[PaneStatus],
    cards: Iterable[Card],
    receipts: Iterable[Receipt],
    contexts: Iterable[Context],
    tasks: Iterable[Task] = (),
) -> list[Tile]:
    """One tile for each agent. Trouble comes first, then those who wait, those who work and those at rest."""
    projects = {project.id: project.name for project in workspace.projects}
    panes = {pane.id: pane for pane in workspace.panes}
    # By session too: what an earlier conversation in the pane said is not this one's.
    card_of = {(card.pane, card.session): card for card in cards}
    context_of = {(context.pane, context.session): context.used_percent for context in contexts}
    ranked = sorted(receipts, key=lambda receipt: (rank(receipt), receipt.kind != "tests"), reverse=True)
    receipt_of = {(receipt.pane, receipt.session): receipt for receipt in ranked}
    found, failed = [], {pane for task in tasks if task.state == "failed" for pane in task.panes}
    for status in statuses:
        if (pane := panes.get(status.pane)) and (status.attention or status.state not in ("shell", "exited")):
            key = (status.pane, status.session or "")
            card, receipt = card_of.get(key), receipt_of.get(key)
            wrong = pane.id in failed or bool(receipt and receipt.verdict == "contradicted")
            tile = Tile(
                **{name: getattr(status, name) for name in PaneStatus.model_fields},
                project_name=projects.get(pane.project, pane.project),
                name=pane.name or pane.worktree or "",
                needs_user=needs_user(status),
                trouble=wrong and status.state in ("done", "idle"),
                headline=card.headline if card else "",
                card=card,
                receipt=receipt,
                context_percent=context_of.get(key),
            )
            found.append(tile)
    return sorted(found, key=_place)


def _place(tile: Tile) -> tuple[int, float, str]:
    if tile.trouble:
        return -1, tile.since, ""
    if tile.attention:
        return *wait_order(tile), ""
    # Not by time: these change state every few seconds, and must not change places.
    return 2 if tile.state in ("thinking", "tool") else 3, 0, tile.project_name
