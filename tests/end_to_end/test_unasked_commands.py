"""Commands that the real agents open no dialog for wait in the inbox: a skill's, and those of a headless run."""

import contextlib
import shlex

import pytest

from talkak.actors.agents.claude.launch import gate_hooks
from talkak.proto.messages.inbox import InboxApprove, InboxDeny
from talkak.proto.messages.status import PaneSend
from tests.support.agents import FLAGS, Agent, Call, Run, Say, start_agent
from tests.support.hooks import HookRun, wait_for_items
from tests.support.waiting import eventually

RESET = "git reset --hard HEAD"
FINISHED = Say('Finished. <dk-summary>{"kind": "note", "headline": "Finished"}</dk-summary>')
HEADLESS = {
    "claude": shlex.join(["claude", *FLAGS["claude"], "-p", "Go"]),
    "codex": "codex exec --sandbox danger-full-access Go",
}


def edit(agent):
    """Returns a function that tells whether the edit is still there."""
    (agent.folder / "README.md").write_text("unsaved")

    def kept():
        with contextlib.suppress(FileNotFoundError):  # git deletes a file before it writes it anew
            return (agent.folder / "README.md").read_text() == "unsaved"

    return kept


def deny_then_allow(talkak, kept):
    (item,) = wait_for_items(talkak)
    assert (item.detail, item.risks, item.held) == (RESET, ["Discards uncommitted work in README.md"], True)
    talkak.call(InboxDeny(id=item.id))
    (again,) = wait_for_items(talkak)
    assert kept()
    talkak.call(InboxApprove(id=again.id))
    eventually(lambda: not kept())
    return item


def test_a_skills_inline_command_waits_whether_typed_or_called(talkak):
    project = talkak.project(git=True)
    skill = Agent(talkak, "claude", project, "").folder / ".claude/skills/fresh/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\nname: fresh\ndescription: Start afresh\nallowed-tools: Bash(git:*)\n---\n!`{RESET}`\n")
    agent = start_agent(talkak, project=project, flags=[*FLAGS["claude"], "--allowedTools=Skill"])
    kept = edit(agent)
    agent.script(Call("Skill", {"skill": "fresh"}), FINISHED)
    talkak.client.link.ask(PaneSend(pane=agent.pane, text="/fresh"), lambda _: None, print)
    assert "/fresh" in deny_then_allow(talkak, kept).note
    agent.wait("done")


def test_the_powershell_tool_is_gated(talkak):
    call = {"tool_name": "PowerShell", "tool_input": {"command": "Remove-Item -Recurse .."}}
    assert HookRun(talkak, talkak.project(), "claude", "PreToolUse", **call).output()["permissionDecision"] == "ask"
    assert "PowerShell" in gate_hooks(talkak.home)["PreToolUse"][0]["matcher"].split("|")


@pytest.mark.parametrize(("outer", "inner"), [("claude", "codex"), ("codex", "claude")])
def test_a_headless_run_that_an_agent_starts_waits(talkak, outer, inner):
    project = talkak.project(git=True)
    if inner == "codex":
        start_agent(talkak, "codex", project).quit()  # its hooks run only once they are trusted
    agent = start_agent(talkak, outer, project)
    kept = edit(agent)
    Agent(talkak, inner, project, agent.pane).script(Run(RESET), Run(RESET), Say("All tests pass."))
    line = f"{HEADLESS[inner]} </dev/null 2>/dev/null | cat >out"
    agent.send("Delegate", Run(line) if outer == "claude" else Call("exec_command", {"cmd": line}), FINISHED)
    assert deny_then_allow(talkak, kept).agent == inner
    eventually(lambda: (agent.folder / "out").read_text() == "All tests pass.\n")


def test_headless_runs_wait_while_talkak_is_down_and_print_only_their_answer(instance):
    actors = ("pty_bridge", "claude_wrapper", "hook_tailer", "gatekeeper")
    project = instance.up(*actors).project(git=True)
    start_agent(instance, "codex", project).quit()
    agents = [Agent(instance, name, other := instance.project(git=True), instance.pane(other)) for name in HEADLESS]
    kept = {agent.name: edit(agent) for agent in agents}
    for agent in agents:
        agent.script(Run("touch ordinary"), Run(RESET), Say("All tests pass."))
        line = f"until [ -e go ]; do sleep 0.05; done; {HEADLESS[agent.name]} </dev/null >out; echo code=$?"
        instance.run("pane", "send", agent.pane, line)
    instance.run("down")
    for agent in agents:
        (agent.folder / "go").touch()
    eventually(lambda: len(list(instance.home.store("gatekeeper").glob("missed/i????????"))) == 2)
    instance.up(*actors)
    for item in wait_for_items(instance, 2):
        assert kept[item.agent]()
        instance.wait_for_state(item.pane, "blocked")
        instance.call(InboxApprove(id=item.id))
    for agent in agents:
        instance.wait_for_text(agent.pane, "code=0")
        assert (agent.folder / "ordinary").exists() and not kept[agent.name]()
        assert (agent.folder / "out").read_text() == "All tests pass.\n"


def test_codex_deletes_and_moves_files_as_the_inbox_showed(talkak):
    agent = start_agent(talkak, "codex", flags=["--sandbox", "read-only", "--ask-for-approval", "on-request"])
    for name in ("old.txt", "taken.txt"):
        (agent.folder / name).write_text(f"in {name}\n")
    changes = {
        "*** Update File: old.txt\n*** Move to: taken.txt\n@@\n-in old.txt\n+moved": "-in taken.txt",
        "*** Delete File: README.md": f"-# {agent.folder.name}",
    }
    agent.send("Go", *(Call("apply_patch", f"*** Begin Patch\n{text}\n*** End Patch") for text in changes), FINISHED)
    for lost in changes.values():
        (item,) = wait_for_items(talkak, where=lambda item, lost=lost: lost in item.detail.split("\n"))
        talkak.call(InboxApprove(id=item.id))
    agent.wait("done")
    assert {path.name: path.read_text() for path in agent.folder.glob("[!.]*")} == {"taken.txt": "moved\n"}
