import pytest

from tests.support.instance import Instance


@pytest.fixture(scope="package")
def bridge(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("bridge")) as instance:
        yield instance.up("pty_bridge")
        assert "Traceback" not in instance.logs(), instance.logs()
