import configparser

from talkak.proto import catalog
from talkak.proto.messages.actor import ACTORS
from tests.support.programs import REPO


def test_the_programs_the_packages_and_the_messages_name_the_same_actors():
    conf = configparser.RawConfigParser()
    conf.read(REPO / "supervisord.conf")
    programs = [section.removeprefix("program:") for section in conf if section.startswith("program:")]
    assert programs == [*ACTORS, "mcp"]
    assert {main.parent.name for main in REPO.glob("actors/*/main.py")} == set(ACTORS)
    owners = {kind.served_by for kind in catalog.requests().values()} | {
        kind.sent_by for kind in catalog.topics().values()
    }
    assert owners <= {"", *ACTORS}


def test_no_topic_is_the_start_of_another():
    topics = list(catalog.topics())
    assert [(a, b) for a in topics for b in topics if a != b and b.startswith(a)] == []
