import pytest

from tests.support.hooked_pane import HookedPane


@pytest.fixture
def agent(talkak):
    """In a repo whose `long.txt` has the lines 1 to 30, and which ignores `*.log` and `.env`."""
    pane = HookedPane(talkak, talkak.project(git=True))
    pane.shell("seq 30 > long.txt; printf '*.log\\n.env\\n' > .gitignore; git add .; git commit -m More")
    return pane
