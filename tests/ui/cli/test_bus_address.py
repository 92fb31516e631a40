import pytest

from talkak.proto.errors import NotFound
from talkak.proto.messages.tasks import TaskList


def test_a_route_leads_to_its_actor(talkak):
    for name in ("task.list", "tasks"):
        assert talkak.json("bus", "address", name) == {"address": talkak.home.address("tasks")}
    assert "Every actor serves" in talkak.fails("bus", "address", "actor.ping")
    assert "no actor or route" in talkak.fails("bus", "address", "task.lost")
    with pytest.raises(NotFound, match=r"served by tasks.*`talkak bus address task\.list`"):
        talkak.call(TaskList(), to="workspace")
