"""Claims and their verdicts."""

import time

import click

from talkak.proto.client import Client
from talkak.proto.messages.receipts import Receipt, ReceiptList
from talkak.proto.messages.workspace import WorkspaceGet
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.pane_names import PANE, pane_namer
from talkak.ui.text.moments import minute
from talkak.ui.text.receipts import verdict_words
from talkak.ui.text.values import duration


@click.command()
@click.option("--pane", type=PANE, help="A pane; one that is closed, by its id.")
@project_option
@click.option("--session", help="The agent's own session id.")
@click.option("--limit", type=click.IntRange(1, 2000), default=200, show_default=True)
@click.option("--evidence", "-e", is_flag=True, help="Print each receipt in full, with the command's output.")
@json_option
def receipts(
    pane: str | None, project: str | None, session: str | None, limit: int, evidence: bool, as_json: bool
) -> None:
    """List what agents claimed, and whether what ran bears it out. Newest first."""
    with Client() as client:
        workspace = client.call(WorkspaceGet())
        project = None if project is None else workspace.project(project).id
        found = client.call(ReceiptList(pane=pane, project=project, session=session, limit=limit)).receipts
        if pane is not None and not found:
            workspace.pane(pane)
    if as_json:
        print_json(found)
    elif evidence and found:
        say("\n\n".join(map(_in_full, found)))
    else:
        name = pane_namer(workspace)
        rows = [
            (duration(time.time() - r.at), name(r.pane), verdict_words(r), r.kind, r.claim[:60], r.reason)
            for r in found
        ]
        empty = "No receipts. One is issued when an agent claims that a check passed, or that it committed or pushed."
        print_table(("age", "pane", "verdict", "kind", "claim", "why"), rows, empty)


def _in_full(receipt: Receipt) -> str:
    lines = [
        f"{verdict_words(receipt)}: {receipt.claim}",
        f"  {receipt.reason}",
        f"  Checked {minute(receipt.at)} by Talkak itself, for pane {receipt.pane}"
        if receipt.ran_by == "talkak"
        else f"  Claimed {minute(receipt.at)} by {receipt.agent} in pane {receipt.pane}, session {receipt.session}",
    ]
    if receipt.first_verdict != receipt.verdict:
        lines.append(f"  It was {receipt.first_verdict} when claimed.")
    lines += [f"  {line}" for line in receipt.weakened]
    if receipt.bounced:
        lines.append("  The agent was sent back.")
    if receipt.ran_at:
        lines.append(f"  Ran {minute(receipt.ran_at)}: {receipt.outcome}")
        lines += [f"    {line}" for line in f"$ {receipt.command}\n{receipt.output}".splitlines()]
    return "\n".join(lines)
