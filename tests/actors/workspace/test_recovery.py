import json

import pytest

from talkak.proto.messages.terminal import TerminalList
from talkak.proto.messages.workspace import RECOVERED, PaneMove, WorkspaceGet, panes_in
from tests.support.terminals import tmux
from tests.support.waiting import eventually

ACTORS = ("pty_bridge", "claude_wrapper")


def pids(instance):
    return {terminal.pane: terminal.pid for terminal in instance.call(TerminalList()).terminals}


@pytest.mark.logs("was damaged|layout was inconsistent")
def test_damaged_files_and_unlisted_sessions_lose_no_pane(instance):
    project = instance.up(*ACTORS).project()
    first, second = instance.pane(project, "cat"), instance.pane(project, "cat")
    before, running = instance.call(WorkspaceGet()), pids(instance)
    file = instance.home.store("workspace") / "workspace.json"

    file.write_bytes(file.read_bytes()[:100])
    instance.kill("workspace")
    assert instance.call(WorkspaceGet()) == before
    assert len(list(file.parent.glob("workspace.json.damaged-*"))) == 1

    stored = json.loads(file.read_text())
    stored["content"]["projects"][0]["layout"]["children"] = [first, first, "gone"]
    file.write_text(json.dumps(stored))
    instance.kill("workspace")
    assert sorted(panes_in(instance.call(WorkspaceGet()).projects[0].layout)) == sorted([first, second])

    for copy in (file, file.with_name("workspace.json.twin")):
        copy.write_text("")
    instance.kill("workspace")
    eventually(lambda: len(instance.call(WorkspaceGet()).panes) == 2)
    assert [p.name for p in instance.call(WorkspaceGet()).projects] == ["Recovered"]
    assert pids(instance) == running

    again = instance.json("project", "add", project.folders[0])
    assert again["id"] == project.id
    for pane in (first, second):
        instance.call(PaneMove(pane=pane, project=project.id))
    assert RECOVERED not in [p.id for p in instance.call(WorkspaceGet()).projects]


def test_after_a_reboot_each_pane_has_a_shell_in_its_folder_and_no_command_reruns(instance):
    project = instance.up(*ACTORS).project("a 'b' 100% 한글")
    pane = instance.pane(project, "sh", "-c", "echo ran >> log; echo ready; cat")
    instance.wait_for_text(pane, "ready")
    before = instance.call(WorkspaceGet())
    instance.run("down")
    tmux(instance, "kill-server")
    instance.up(*ACTORS)
    eventually(lambda: pane in pids(instance))
    instance.wait_for_text(pane, "$")
    assert instance.call(TerminalList()).terminals[0].cwd == project.folders[0]
    assert instance.call(WorkspaceGet()) == before
    assert (instance.root / "work" / project.name / "log").read_text() == "ran\n"


@pytest.mark.logs("workspace.json has format")
def test_a_store_from_a_newer_talkak_is_refused_untouched(instance):
    file = instance.home.store("workspace") / "workspace.json"
    file.parent.mkdir(parents=True)
    file.write_text('{"format": 99}')
    assert "Upgrade Talkak" in instance.fails("up")
    assert "Upgrade Talkak" in instance.fails("project", "list")
    assert file.read_text() == '{"format": 99}'
