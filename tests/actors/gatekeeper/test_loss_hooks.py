"""Looks at the disk through the installed hook, with Talkak up and down. No command here is run."""

import json
import subprocess
from pathlib import Path

import pytest

from talkak.actors.claude_wrapper import launch
from talkak.proto.messages.inbox import InboxDeny
from tests.support.hooks import HookRun, wait_for_items
from tests.support.waiting import eventually


def test_the_hook_asks_only_about_losses(instance):
    talkak = instance.up("gatekeeper")
    project = talkak.project(git=True)
    folder, added = Path(project.folders[0]), Path(talkak.env["HOME"], "my lib")
    for new in (folder / "new", added / "old"):
        new.mkdir(parents=True)
        (new / "a.py").touch()

    def reason(line, **env):
        return HookRun(talkak, project, "claude", "PreToolUse", line, env=env).output().get("permissionDecisionReason")

    assert reason("git reset --hard") is None
    assert "in no checkpoint" in reason("rm -r new")  # that actor does not run here
    (folder / "README.md").write_text("unsaved")
    held = HookRun(talkak, project, "codex", "PreToolUse", "git reset --hard")
    (item,) = wait_for_items(talkak)
    assert item.risks == ["Discards uncommitted work in README.md"]
    talkak.call(InboxDeny(id=item.id))
    assert held.output()["permissionDecision"] == "deny"
    assert reason(f"rm -r '{added}/old'", TALKAK_ADDED_FOLDERS=f"/other\n{added}") is None

    talkak.run("down")
    assert reason(f"rm -r '{added}/old'", TALKAK_ADDED_FOLDERS=str(added)) is None
    assert "outside the project" in reason(f"rm -r '{added}/old'")
    held = HookRun(talkak, project, "codex", "PreToolUse", "rm -r new")
    eventually(lambda: list(talkak.home.store("gatekeeper").glob("missed/i????????")))
    (item,) = wait_for_items(talkak.up("gatekeeper"))
    assert "new/a.py" in item.risks[0]
    talkak.call(InboxDeny(id=item.id))
    assert held.output()["permissionDecision"] == "deny"


def test_a_file_has_a_checkpoint_before_its_delete_goes_through(talkak):
    project = talkak.project(git=True)
    Path(project.folders[0], "new").mkdir()
    Path(project.folders[0], "new/a.py").write_text("unsaved")
    assert HookRun(talkak, project, "claude", "PreToolUse", "rm -r new").output() == {}
    assert talkak.home.store("checkpoints").joinpath(f"{project.id}.git").is_dir()


@pytest.mark.parametrize(("agent", "names"), [("claude", ["lib", "docs"]), ("codex", ["lib"])])
def test_a_start_tells_its_hooks_the_added_folders(instance, monkeypatch, agent, names):
    folder = instance.folder("shop")
    (folder / ".claude").mkdir()
    (folder / ".claude/settings.json").write_text(json.dumps({"permissions": {"additionalDirectories": ["../docs"]}}))
    instance.up("claude_wrapper")
    env = instance.env | {"TALKAK_PANE_ID": "p1", "TALKAK_PROJECT_ID": "c1"}
    monkeypatch.setattr("os.environ", env)
    monkeypatch.chdir(folder)
    export = launch.plan(instance.home, agent, "1", "pipe", ["--add-dir", "../lib"]).partition("\nprintf")[0]
    told = subprocess.check_output(["sh", "-c", f'{export}\necho "$TALKAK_ADDED_FOLDERS"'], env=env, text=True)
    assert told.splitlines() == [str(folder.parent / name) for name in names]
