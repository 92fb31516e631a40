"""One Talkak with only the record for these tests. Each test works in a project of its own."""

from pathlib import Path

import pytest

from talkak.proto.messages.record import ConversationGet
from talkak.proto.messages.search import Search
from tests.support.instance import Instance
from tests.support.transcripts import Transcript, caught_up


class Record:
    """Every question is asked once the record has caught up."""

    def __init__(self, instance):
        self.talkak, self.project = instance, instance.project(git=True)
        self.folder = Path(self.project.folders[0])

    def transcript(self, folder=None, **options):
        return Transcript(self.talkak, folder or self.folder, **options)

    def ask(self, request):
        caught_up(self.talkak)
        return self.talkak.call(request)

    def search(self, query, **filters):
        return self.ask(Search(query=query, **{"project": self.project.id} | filters)).hits

    def entries(self, session):
        return self.ask(ConversationGet(session=session, limit=5000)).entries

    def texts(self, session):
        return [entry.text for entry in self.entries(session)]

    def stored_bytes(self):
        """All that the scanner keeps or has logged."""
        caught_up(self.talkak)
        files = [*self.talkak.home.store("transcript_scanner").iterdir(), self.talkak.home.log("transcript_scanner")]
        return b"".join(file.read_bytes() for file in files)


@pytest.fixture(scope="session")
def _scanner(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("record")) as instance:
        yield instance.up("transcript_scanner", "summary_runner")


@pytest.fixture
def record(_scanner):
    yield Record(_scanner)
    assert "Traceback" not in _scanner.home.log("transcript_scanner").read_text()
