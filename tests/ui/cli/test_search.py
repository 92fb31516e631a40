import subprocess

from talkak.proto.messages.search import Search
from tests.support.graph import Work, settle


def test_search_gives_what_the_typed_client_does_without_loading_pydantic(talkak):
    project = talkak.project(git=True)
    Work(talkak, project.folders[0]).prompt("Peel the 금귤 kumquat").write("fruit.py", "kumquat = 1\n")
    settle(talkak)
    typed = talkak.call(Search(query="kumquat", project=project.id, kinds=["prompt", "edit"])).hits
    assert len(typed) == 2
    printed = talkak.json("search", "kumquat", "-p", project.name, "--kind", "prompt", "--kind", "edit")
    assert printed == [hit.model_dump(mode="json") for hit in typed]
    assert "nowhere" in talkak.fails("search", "kumquat", "-p", "nowhere")

    env = talkak.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([talkak.command, "search", "금귤", "-p", project.id], env=env, capture_output=True, text=True)
    assert ("Peel the 금귤" in done.stdout, "zmq" in done.stderr, "pydantic" in done.stderr) == (True, True, False)
