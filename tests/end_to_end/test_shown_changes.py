"""What the inbox shows of a change is what the real agents then do."""

import json

from talkak.proto.messages.inbox import InboxApprove
from tests.support.agents import FLAGS, Agent, Call, Run, Say, Write, start_agent
from tests.support.hooks import wait_for_items
from tests.support.waiting import eventually

PATCH = "apply_patch <<'E'\n*** Begin Patch\n*** Add File: {}\n+new\n*** End Patch\nE"


def test_codex_patches_are_shown_against_the_files_that_they_reach(talkak):
    agent = start_agent(talkak, "codex", flags=["--sandbox", "read-only", "--ask-for-approval", "on-request"])
    (agent.folder / "sub/deep").mkdir(parents=True)
    (agent.folder / "ln").symlink_to("sub/deep")
    steps = {
        "sub/k": Run(f"cd sub && {PATCH.format('k')}"),
        "sub/m": Call("exec_command", {"cmd": PATCH.format("m"), "workdir": "sub"}),
        "k": Write("k", "new"),
        "f": Write("ln/../f", "new"),
    }
    for name in steps:
        (agent.folder / name).write_text(f"in {name}\n")
    (agent.folder / "twin").hardlink_to(agent.folder / "f")
    agent.send("Go", *steps.values(), Say("Over."))
    for name in steps:
        (item,) = wait_for_items(talkak)
        assert item.summary == f"Overwrite {name}" and f"-in {name}" in item.detail
        assert ("hard links" in item.detail) == (name == "f")
        talkak.call(InboxApprove(id=item.id))
        eventually(lambda name=name: (agent.folder / name).read_text() == "new\n")


def test_an_approval_is_refused_once_its_file_has_changed(talkak):
    agent = start_agent(talkak, flags=["--permission-mode", "manual"])
    agent.send("Go", Write("late", "new\n"), Say("Over."))
    (item,) = wait_for_items(talkak)
    (agent.folder / "late").write_text("mine\n")
    assert "has changed since" in talkak.fails("approve", item.id)
    assert "-mine" in wait_for_items(talkak)[0].detail and (agent.folder / "late").read_text() == "mine\n"
    assert talkak.call(InboxApprove(id=item.id)).outcome == "allowed"


def test_claude_code_drops_a_link_before_two_dots(talkak):
    agent = start_agent(talkak, flags=["--permission-mode", "manual"])
    (agent.folder / "sub/deep").mkdir(parents=True)
    (agent.folder / "ln").symlink_to("sub/deep")
    agent.send("Go", Write("ln/../f", "new\n"), Say("Over."))
    (item,) = wait_for_items(talkak)
    talkak.call(InboxApprove(id=item.id))
    agent.wait("done")
    assert item.summary == "Write f" and (agent.folder / "f").exists()


def test_a_headless_run_in_a_login_shell_is_gated_and_prints_no_hooks(talkak):
    project = talkak.project(git=True)
    agent = Agent(talkak, "claude", project, talkak.pane(project))
    (agent.folder / "README.md").write_text("unsaved")
    agent.script(Run("git reset --hard"), Say("Over."))
    (agent.folder / "rules.json").write_text(FLAGS["claude"][-1])
    line = "claude -p update --settings rules.json --output-format stream-json --verbose"
    talkak.run("pane", "send", agent.pane, f"bash -lc '{line}' >out; echo code=$?")
    (item,) = wait_for_items(talkak)
    eventually(lambda: agent.session == item.session)
    talkak.call(InboxApprove(id=item.id))
    talkak.wait_for_text(agent.pane, "code=0")
    kinds = [json.loads(row).get("subtype", "") for row in (agent.folder / "out").read_text().splitlines()]
    assert kinds[0] == "init" and not any(kind.startswith("hook") for kind in kinds)
