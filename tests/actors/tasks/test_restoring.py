from contextlib import closing

from talkak.actors.hook_tailer.store import MIGRATIONS
from talkak.actors.hook_tailer.upkeep import UPKEEP
from talkak.actors.runtime.database import open_database
from talkak.proto.messages.tasks import TaskList


def test_a_restore_keeps_to_what_became_of_tasks_and_agents_since(own_repo):
    talkak = own_repo.talkak
    own_repo.task("work")
    talkak.run("backup", talkak.root / "backup.tar")
    own_repo.remove()
    talkak.run("restore", talkak.root / "backup.tar")
    assert talkak.call(TaskList()).tasks == []


def test_the_present_pane_states_outlive_a_restore(tmp_path):
    present, restored = tmp_path / "present", tmp_path / "restored"
    for folder in (present, restored):
        folder.mkdir()
        with closing(open_database(folder / "hooks.sqlite", MIGRATIONS)) as database:
            database.execute("INSERT INTO panes VALUES ('p', ?)", (folder.name,))
    UPKEEP.carry_over(present, restored)
    with closing(open_database(restored / "hooks.sqlite", MIGRATIONS)) as database:
        assert database.execute("SELECT facts FROM panes").fetchall() == [("present",)]
