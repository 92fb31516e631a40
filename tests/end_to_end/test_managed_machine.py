"""The real Claude Code under managed settings, which a mount namespace keeps to its pane."""

import json
import shutil

import pytest

from talkak.proto.messages.inbox import InboxDeny
from tests.support.agents import FLAGS, Agent, Run, Say
from tests.support.hooks import wait_for_items

ACTORS = ("pty_bridge", "claude_wrapper", "hook_tailer", "gatekeeper")


def managed_agent(talkak, tmp_path, name, content):
    (etc := tmp_path / "etc").joinpath("claude-code").mkdir(parents=True)
    for needed in ("passwd", "group", "hosts"):
        shutil.copy(f"/etc/{needed}", etc)
    shutil.copytree("/etc/alternatives", etc / "alternatives", symlinks=True)
    (etc / "claude-code" / name).write_text(json.dumps(content))
    project, script = talkak.project(git=True), 'mount --bind "$0" /etc && exec claude "$@"'
    pane = talkak.pane(project, "unshare", "--map-root-user", "--mount", "sh", "-c", script, str(etc), *FLAGS["claude"])
    return Agent(talkak, "claude", project, pane).await_prompt()


@pytest.mark.parametrize(
    ("name", "content"),
    [("managed-settings.json", {"disableSideloadFlags": True}), ("managed-mcp.json", {"mcpServers": {}})],
)
def test_it_starts_and_its_risky_commands_are_held(talkak, tmp_path, name, content):
    agent = managed_agent(talkak, tmp_path, name, content)
    agent.send("Push", Run("git push --force origin main"), Say("Left."))
    (item,) = wait_for_items(talkak)
    talkak.call(InboxDeny(id=item.id))
    assert item.risks and not agent.wait("done").unhooked


def test_a_policy_against_hooks_is_named_as_the_cause(talkak, tmp_path):
    agent = managed_agent(talkak, tmp_path, "managed-settings.json", {"allowManagedHooksOnly": True})
    assert "Your organisation's settings" in agent.status.unhooked
