from talkak.proto.client import Client
from talkak.proto.messages.workspace import WorkspaceChanged, WorkspaceGet


def test_a_timer_that_fires_as_the_window_closes_finds_the_link_quiet(talkak):
    client, heard = Client(talkak.home), []
    client.call(WorkspaceGet())
    client.link.follow(WorkspaceChanged, heard.append)
    client.link.close()
    client.link.ask(WorkspaceGet(), heard.append, heard.append)
    client.link.follow(WorkspaceChanged, heard.append, lambda: heard.append(None))()
    assert not client.loop.run_until(lambda: heard, 0)
    client.loop.close()


def test_each_of_many_short_lived_clients_is_answered(talkak):
    expected = talkak.call(WorkspaceGet())
    for _ in range(300):
        with Client(talkak.home) as client:
            assert client.call(WorkspaceGet()) == expected
