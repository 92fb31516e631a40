"""Which project a command means when it names none."""

import os
from pathlib import Path

from talkak.proto.client import Client
from talkak.proto.errors import Invalid
from talkak.proto.messages.workspace import GrantFind, WorkspaceGet


def project_here(client: Client) -> str:
    """That of the current folder, or else of the pane, or else the only one."""
    if owner := client.call(GrantFind(paths=[str(Path.cwd())])).projects[0]:
        return owner
    workspace = client.call(WorkspaceGet())
    of_pane = [pane.project for pane in workspace.panes if pane.id == os.environ.get("TALKAK_PANE_ID")]
    if len(candidates := of_pane or [project.id for project in workspace.projects]) == 1:
        return candidates[0]
    raise Invalid("This folder is in no project. Name one with --project; see `talkak project list`.")
