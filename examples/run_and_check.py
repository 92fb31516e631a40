"""run_and_check.py FOLDER PROMPT [CLAUDE_FLAGS]: start an agent, wait for it, and print its receipts."""

import sys
from pathlib import Path

from talkak.proto.client import Client
from talkak.proto.messages.receipts import ReceiptList
from talkak.proto.messages.status import PaneState, StatusList
from talkak.proto.messages.workspace import PaneNew, ProjectAdd

folder, prompt, *flags = sys.argv[1:]
with Client() as client:
    project = client.call(ProjectAdd(folder=str(Path(folder).absolute())))
    pane = client.call(PaneNew(project=project.id, command=["claude", *flags, "--", prompt]))
    for snapshot in client.snapshots(StatusList(), PaneState):
        if any(s.pane == pane.id and s.state in ("done", "failed", "limited", "exited") for s in snapshot.statuses):
            break
    receipts = client.call(ReceiptList(pane=pane.id, current=True)).receipts
for receipt in receipts:
    print(f"{receipt.verdict}: {receipt.claim} [{receipt.command}]")
sys.exit(0 if receipts and all(receipt.verdict == "verified" for receipt in receipts) else 1)
