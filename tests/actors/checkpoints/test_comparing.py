import time

from talkak.proto.messages.checkpoints import CheckpointCompare, CheckpointDiff, CheckpointTake, CheckpointTaken, Period
from tests.support.hooked_pane import HookedPane
from tests.support.waiting import PATIENCE, eventually


def now(folder):
    """A moment after all that was written, and before all that will be, by the coarse clock of files."""

    def stamp():
        (folder.parent / "clock").touch()
        return (folder.parent / "clock").stat().st_ctime

    moment = time.time()
    eventually(lambda: stamp() > moment)
    return moment


def differing(talkak, folder, since, until=None):
    request = CheckpointCompare(folder=str(folder), periods=[Period(since=since, until=until)])
    (found,) = talkak.call(request).comparisons
    return found.unknown or {change.path: change for change in found.changes}


def test_files_differ_by_content_whoever_changes_them(talkak, agent):
    folder, first = agent.folder, talkak.call(CheckpointTake(folder=str(agent.folder))).content
    start = now(folder)
    agent.shell("touch README.md; echo x > run.log; git worktree add -q .worktrees/side; echo y >> long.txt")
    assert differing(talkak, folder, start)["long.txt"].sessions == []
    edited = now(folder)
    agent.shell("git checkout long.txt")
    assert differing(talkak, folder, start) == {}
    assert list(differing(talkak, folder, start, edited)) == ["long.txt"]
    assert talkak.call(CheckpointTake(folder=str(folder))).content == first
    assert talkak.call(CheckpointTake(folder=str(folder / ".worktrees/side"))).content == first

    agent.turn("mkdir -p a/b; echo 'def test_x(): pass' > a/b/test_x.py; echo >> README.md")
    found = differing(talkak, folder, start)
    assert (found["a/b/test_x.py"].panes, found["README.md"].cosmetic) == ([agent.pane], True)
    assert list(differing(talkak, folder / "a", start)) == ["b/test_x.py"]
    written = now(folder)
    agent.shell("mv a c; : > c/b/test_x.py")
    files = talkak.call(CheckpointDiff(folder=str(folder), period=Period(since=written))).files
    assert "Test deleted: test_x" in files[0].warnings


def test_what_is_not_known_is_said_to_be(talkak, agent, tmp_path):
    assert "no checkpoint of that time" in differing(talkak, agent.folder, 1)
    assert "in no project" in differing(talkak, tmp_path, time.time())
    agent.shell("mkdir out.log")
    assert "is ignored" in differing(talkak, agent.folder / "out.log", time.time())


def test_an_edit_in_any_folder_is_told_with_no_request(talkak, agent):
    agent.shell("mkdir -p empty/inner")
    take = CheckpointTake(folder=str(agent.folder))
    lines = ["touch empty/inner/a", "mkdir -p new/deep", "touch new/deep/b", "mv new old", "rm old/deep/b"]
    contents = [talkak.call(take).content]
    events = talkak.client.events(CheckpointTaken, PATIENCE)
    assert next(events) is None
    for line in lines:
        agent.shell(line)
        if "mkdir" not in line:
            contents.append(next(event.content for event in events if event and event.content != contents[-1]))
    assert contents[-1] == contents[1] == talkak.call(take).content


def test_a_worktree_of_a_repo_inside_the_grant_counts_as_its_files(talkak):
    agent = HookedPane(talkak, talkak.project())
    agent.shell("git init -q a; git -C a commit -q --allow-empty -m Start; git -C a worktree add -q ../side")
    talkak.call(CheckpointTake(folder=str(agent.folder)))
    start = now(agent.folder)
    agent.shell("echo 1 > side/new.py")
    assert list(differing(talkak, agent.folder / "side", start)) == ["new.py"]
