import pytest

from talkak.proto.messages.terminal import TerminalClose
from tests.support.terminal_view import Shown, until
from tests.support.terminals import Recorder, open_terminal, running_bridge


@pytest.fixture(scope="package")
def bridge(tmp_path_factory):
    yield from running_bridge(tmp_path_factory.mktemp("bridge"))


@pytest.fixture
def show(bridge):
    """Show a new pane that runs a shell line, or else the given pane."""
    made = []

    def show(line="", pane=None, **options):
        made.append(Shown(bridge, pane or open_terminal(bridge, "bash", "-c", line), **options))
        return made[-1]

    yield show
    for shown in made:
        shown.close()
        bridge.call(TerminalClose(pane=shown.pane))


@pytest.fixture
def record(bridge, show):
    """Show a pane whose program sets these modes and records its input."""

    def record(modes=""):
        recorder = Recorder(bridge, modes, wait=until)
        shown = show(pane=recorder.pane)
        shown.wait_for_text("ready")
        return shown, recorder

    return record
