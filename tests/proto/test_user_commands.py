import pytest

from talkak.proto.messages.status import PaneSend
from talkak.proto.messages.terminal import TerminalKeys, TerminalPaste
from talkak.proto.messages.workspace import PaneNew, PaneNewWithSetup, PaneReopen


@pytest.mark.parametrize(
    ("line", "users"),
    [
        ("talkak approve i1", True),
        ("cd /x && ~/.local/bin/talkak  graph confirm n1", True),
        ("sh -c 'talkak forget --yes s1'", True),
        ("talkak graph list", False),
        ("talkak approved", False),
        ("Document what `talkak approve` prints", False),
    ],
)
def test_running_a_users_command_in_a_pane_is_the_users(line, users):
    requests = [
        PaneNew(project="x", command=line.split()),
        PaneNewWithSetup(project="x", setup=line),
        PaneReopen(pane="p", command=line.split()),
        PaneSend(pane="p", text=line),
        TerminalPaste(pane="p", text=line),
        TerminalKeys(pane="p", keys=[line, "Enter"]),
    ]
    assert {request.needs_user() for request in requests} == {users}
