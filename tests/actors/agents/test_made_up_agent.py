"""An agent that is added as one folder, with few parts and a protocol of its own, works and breaks nothing."""

import json
import shlex
import sysconfig
import venv

from talkak.proto.messages.inbox import InboxApprove, InboxDeny
from talkak.proto.messages.launch import AgentList
from tests.support.hooks import wait_for_items
from tests.support.programs import REPO

# It runs nothing: each line that is typed only travels to the hook.
PARROT = """#!/bin/sh
[ "$1" = --version ] && exec echo 1.0
. "$PARROT_PLUGIN"
echo '{"chat": "c1"}' | "$TALKAK_HOOK" chat.opened
echo '{"chat": "c1"}' | chat_opened
echo "started with $* and marker ${PARROT_CHAT-none}"
while read -r line; do
    printf '{"chat": "c1", "folder": "%s", "line": "%s"}' "$PWD" "$line" | shell_before
    printf '\\nasked about %s\\n' "$line"
done
"""


def install_with_parrot(folder):
    """A second installation of Talkak, made of links, with one more folder in `actors/agents`. Returns its command."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    for package in ("talkak", "talkak/actors", "talkak/actors/agents"):
        (packages / package).mkdir()
        for entry in (REPO / "src" / package).iterdir():
            if entry.name not in ("actors", "agents", "__pycache__"):
                (packages / package / entry.name).symlink_to(entry)
    (packages / "talkak/actors/agents/parrot").symlink_to(REPO / "tests/support/parrot")
    command = folder / "bin/talkak"
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(str(folder / "bin/python"))} -P -m talkak.ui.cli "$@"\n')
    command.chmod(0o700)
    return str(command)


def test_a_half_made_agent_is_gated_and_breaks_nothing(instance, tmp_path):
    instance.command = install_with_parrot(tmp_path / "second")
    (instance.bin / "parrot").write_text(PARROT)
    (instance.bin / "parrot").chmod(0o700)
    instance.env["PARROT_CHAT"] = "the one that started Talkak"
    instance.up()
    del instance.env["PARROT_CHAT"]

    agents = {agent.id: agent for agent in instance.call(AgentList()).agents}
    assert agents["parrot"].parts == ["launch", "hooks"]
    assert agents["claude"].command("Hi") == ["claude", "--", "Hi"]
    pane = instance.pane(instance.project(), *agents["parrot"].command("Hi"))
    instance.wait_for_text(pane, "started with --say Hi and marker none")

    instance.run("pane", "send", pane, "ls")
    instance.wait_for_text(pane, "asked about ls")
    for line, answer, effect in (("npm publish", InboxApprove, "allow"), ("git push --force", InboxDeny, "deny")):
        instance.run("pane", "send", pane, line)
        (item,) = wait_for_items(instance)
        assert (item.agent, item.session, item.detail, item.syntax) == ("parrot", "c1", line, "shell")
        instance.call(answer(id=item.id))
        instance.wait_for_text(pane, f'"effect": "{effect}"')

    findings = json.loads(instance.run("doctor", "--json", check=False).stdout)["findings"]
    assert "1.0 at" in str(findings)
    assert [finding for finding in findings if finding["level"] == "error" or finding["subject"] == "hook spool"] == []
    assert instance.json("sessions") == []
    assert {limit["agent"] for limit in instance.json("gauges")["limits"]} & {"claude", "parrot"} == {"claude"}
