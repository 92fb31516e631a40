"""A restore is all or nothing."""

import os
import signal
from pathlib import Path

import pytest

from talkak.proto.client import Client
from talkak.proto.errors import StorageFailed
from talkak.proto.host.paths import Home
from talkak.proto.host.restore_journal import undo_interrupted_restore
from talkak.ui.admin import supervisor
from talkak.ui.admin.backup import back_up
from talkak.ui.admin.restore import restore
from tests.support.transcripts import Transcript, caught_up


def files(root):
    found = (path for path in root.rglob("*") if path.is_file() and path.parent.name != "run")
    return {str(path.relative_to(root)): path.read_text() for path in found}


def fill(home, word):
    home.prepare()
    for path in (home.store("workspace") / "a", home.store("gatekeeper") / word, home.config_file):
        path.parent.mkdir(exist_ok=True)
        path.write_text(word)


@pytest.mark.parametrize("fault", ["error", "kill"])
def test_a_fault_at_any_rename_leaves_all_old_or_all_new(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(supervisor, "work_on_stores", lambda *_: [])  # these files need no repair
    fill(source := Home.at(tmp_path / "source"), "new")
    back_up(source, backup := tmp_path / "backup.tar")
    fill(home := Home.at(tmp_path / "home"), "old")
    home.config_file.symlink_to(home.config_file.rename(home.root / "dotfile"))
    before, rename = files(home.root), Path.rename

    def restore_failing_at(step):
        steps = iter(range(100))

        def faulty(path, target):
            if next(steps) == step:
                if fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise PermissionError
            return rename(path, target)

        if child := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        Path.rename, code = faulty, 2
        try:
            restore(Client(home), backup)
            code = 0
        except StorageFailed as error:
            code = 1 if "Nothing was restored" in str(error) else 2
        finally:
            os._exit(code)

    step = 0
    while code := restore_failing_at(step):
        assert code == (-signal.SIGKILL if fault == "kill" else 1)
        if fault == "kill":
            undo_interrupted_restore(home)
        assert files(home.root) == before
        step += 1
    assert step > 8
    now = {name: text for name, text in files(home.root).items() if not name.startswith("before-restore")}
    assert now == files(source.root) | {"dotfile": "new"}
    assert home.config_file.is_symlink()
    (kept,) = home.root.glob("before-restore-*")
    assert set(files(kept).values()) == {"old"} and len(files(kept)) == 3


def test_talkak_runs_on_with_its_old_stores_after_a_restore_fails(instance):
    project = instance.up("transcript_scanner").project()
    instance.run("backup", backup := instance.root / "backup.tar")
    chat = Transcript(instance, project.folders[0]).prompt("newer than the backup")
    caught_up(instance)
    chat.path.unlink()
    instance.home.store("summary_runner").write_text("a file where a folder belongs")
    assert "Nothing was restored" in instance.fails("restore", backup)
    assert [session["session"] for session in instance.json("sessions")] == [chat.session]
    assert not list(instance.home.root.glob("before-restore-*"))
