"""Instances of Talkak for tests. A test fails if an actor logged a traceback while it ran."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from talkak.proto.messages.workspace import ProjectRemove, WorkspaceGet
from tests.support.display import xvfb
from tests.support.instance import Instance
from tests.support.waiting import eventually

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def _tracebacks(instance):
    return instance.logs().count("Traceback (most recent call last)")


@pytest.fixture
def instance(tmp_path):
    """A Talkak of its own, not yet started: for tests that kill, stop or configure it."""
    with Instance(tmp_path) as fresh:
        yield fresh
        assert not _tracebacks(fresh), fresh.logs()


@pytest.fixture(scope="session")
def _shared(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("shared")) as shared:
        yield shared.up()


@pytest.fixture
def talkak(_shared):
    """A running Talkak that tests take turns with. Projects, tasks, scripts and config.toml are cleared after each."""
    before = _tracebacks(_shared)
    yield _shared
    _shared.home.config_file.unlink(missing_ok=True)
    for project in _shared.call(WorkspaceGet()).projects:
        _shared.call(ProjectRemove(project=project.id, close_panes=True))
    # As it exits, Claude Code rewrites the file that the next test is about to add a trusted folder to.
    eventually(lambda: not _shared.processes(f"{_shared.bin}/claude"), lambda: _shared.processes("claude"))
    shutil.rmtree(_shared.home.worktrees, ignore_errors=True)
    _shared.claude_model.turns.clear()
    _shared.claude_model.requests.clear()
    _shared.codex_model.load([])
    assert _tracebacks(_shared) == before, _shared.logs()[-20_000:]


@pytest.fixture(scope="session")
def display():
    with xvfb() as name:
        yield name
