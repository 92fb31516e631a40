import unicodedata

from talkak.proto import config
from talkak.proto.messages.actor import Check
from talkak.proto.messages.workspace import GrantFind, WorkspaceChanged, WorkspaceGet
from talkak.proto.settings.tasks import TaskSettings


def test_a_project_is_added_once_and_named_by_id_or_name(talkak):
    folder = talkak.folder("결제 'app' 100%")
    added = talkak.json("project", "add", folder)
    assert (added["name"], added["folders"]) == ("결제 'app' 100%", [str(folder)])
    assert talkak.json("project", "add", ".", cwd=folder)["id"] == added["id"]
    talkak.run("project", "rename", unicodedata.normalize("NFD", added["name"]), "billing")
    assert [project["name"] for project in talkak.json("project", "list")] == ["billing"]
    talkak.run("project", "remove", added["id"])
    assert talkak.json("project", "list") == []


def test_unknown_names_get_one_clear_line(talkak):
    assert "There is no folder /no/such" in talkak.fails("project", "add", "/no/such")
    assert "There is no project 'nope'" in talkak.fails("pane", "new", "--project", "nope")
    assert "There is no pane 'nope'" in talkak.fails("pane", "close", "nope")


def test_the_closest_grant_owns_a_path_and_worktrees_follow_their_repo(talkak):
    outer, inner = talkak.project("outer", git=True), talkak.project("outer/inner")
    linked = talkak.root / "linked"
    talkak.git(outer.folders[0], "worktree", "add", linked)
    escape = talkak.root / "work/outer/escape"
    escape.symlink_to(talkak.user)
    paths = [f"{outer.folders[0]}/a", f"{inner.folders[0]}/b", f"{outer.folders[0]}2", f"{linked}/c", f"{escape}/d"]
    assert talkak.call(GrantFind(paths=paths)).projects == [outer.id, inner.id, None, outer.id, None]


def test_a_subscriber_is_told_to_resync_then_hears_changes(talkak):
    events = talkak.client.events(WorkspaceChanged, 60)
    assert next(events) is None
    project = talkak.project()
    assert next(events).workspace == talkak.call(WorkspaceGet())
    assert talkak.call(WorkspaceGet()).projects == [project]
    events.close()


def test_settings_reach_a_project_in_any_unicode_form_and_doctor_names_those_that_reach_none(talkak):
    project = talkak.project("가게")
    decomposed = unicodedata.normalize("NFD", project.name)
    tables = f'[projects."{decomposed}".tasks]\nsetup = "make"\n[projects.shpo.approvals]\nhold = ["make"]\n'
    talkak.home.config_file.write_text(tables)
    assert config.load(talkak.home, TaskSettings, (project.name,)).setup == "make"
    assert [found.detail for found in talkak.call(Check(), to="workspace").findings] == ["No project is named 'shpo'."]
