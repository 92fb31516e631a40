import pytest

from tests.support.terminals import running_bridge


@pytest.fixture(scope="package")
def bridge(tmp_path_factory):
    yield from running_bridge(tmp_path_factory.mktemp("bridge"))
