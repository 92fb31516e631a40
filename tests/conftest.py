"""Instances of Talkak for tests.

A test fails if an actor logs a traceback while it runs, or a warning or error that no `logs` mark matches.
"""

import os
import re
import shutil
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from talkak.proto.messages.workspace import ProjectRemove, WorkspaceGet
from tests.support import children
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


_COMPLAINT = re.compile(r"(?m)^(?:[\d :,-]+ (?:WARNING|ERROR|CRITICAL) |Traceback \(most|\S+: \w+Warning: ).*")
_ALWAYS_EXPECTED = [
    r"\w+ (is not running|stopped before it answered)",  # an actor retries while another starts or stops
    r"cannot be read: git: fatal: not a git repository",  # git_capturer may look while `git init` is at work
    "will be retried: The graph's index is being made anew",  # or while a graph is erased or rebuilt
    "Recovered the unlisted session",  # which a test opened without the workspace
    r"\[erased\]",  # an earlier line that `forget` has blanked
]


def _complaints(instance):
    return Counter(_COMPLAINT.findall(instance.logs()))


def _assert_none_unexpected(complaints, instance, request):
    expected = [*_ALWAYS_EXPECTED, *(mark.args[0] for mark in request.node.iter_markers("logs"))]
    unexpected = [line for line in complaints if not re.search("|".join(expected), line)]
    assert not unexpected, instance.logs()[-20_000:] if "Traceback" in str(unexpected) else unexpected


def pytest_sessionfinish():
    children.end_all()


@pytest.fixture
def instance(tmp_path, request):
    """A Talkak of its own, not yet started: for tests that kill, stop or configure it."""
    with Instance(tmp_path) as fresh:
        yield fresh
        _assert_none_unexpected(_complaints(fresh), fresh, request)


@pytest.fixture(scope="session")
def _shared(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("shared")) as shared:
        yield shared.up()


@pytest.fixture
def talkak(_shared, request):
    """A running Talkak that tests take turns with. Projects, tasks, scripts and settings are cleared after each."""
    before = _complaints(_shared)
    yield _shared
    for file in (_shared.home.config_file, _shared.home.store("window") / "view.ini"):
        file.unlink(missing_ok=True)
    for project in _shared.call(WorkspaceGet()).projects:
        _shared.call(ProjectRemove(project=project.id, close_panes=True))
    # As it exits, Claude Code rewrites the file that the next test is about to add a trusted folder to.
    eventually(lambda: not _shared.processes(f"{_shared.bin}/claude"), lambda: _shared.processes("claude"))
    shutil.rmtree(_shared.home.worktrees, ignore_errors=True)
    _shared.claude_model.turns.clear()
    _shared.claude_model.requests.clear()
    _shared.codex_model.load([])
    _assert_none_unexpected(_complaints(_shared) - before, _shared, request)


@pytest.fixture(scope="session")
def display():
    with xvfb() as name:
        yield name
